import type { Failure } from "@turnpike/contracts/attempt";
import type { Inbound } from "@turnpike/contracts/inbound";
import { shortName } from "@turnpike/contracts/owned-name";
import type { Recorder } from "../recorder.ts";

/** Whether a message's sender may have the session run on a plan. The agent's own plan comes with the agent. */
export function mayChoose({ policy }: Recorder, { plans }: Inbound, plan: string): boolean {
  return !plans || plan === policy.agent.plan || plans.names.includes(shortName(plan));
}

/** Somebody else may have chosen the session's plan, or the sender may have lost it since. */
export function planRefusal(recorder: Recorder, message: Inbound): Failure | undefined {
  const chosen = recorder.state.settings?.plan;
  if (!chosen || mayChoose(recorder, message, chosen)) return undefined;
  return {
    code: "plan_not_allowed",
    message: `This session is set to ${shortName(chosen)}, which you may not use. Send the command "/model default" first.`,
  };
}
