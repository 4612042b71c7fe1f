import type { Agent } from "@turnpike/config";
import { describeError } from "@turnpike/contracts/error";
import type { SessionState } from "@turnpike/contracts/state";
import type { Address } from "@turnpike/nats";
import type { Policy } from "@turnpike/session";
import { audiencesOfSession, hasRecall, readMemories } from "@turnpike/tools";
import type { Runner } from "./runner.ts";

type Context = Pick<Runner, "bus" | "config" | "logger" | "policies">;

/** Whose memories the session's newest turn may be shown. Undefined if its agent recalls nothing. */
export function recallAudiences(
  { config }: Context,
  address: Address,
  settings: Agent,
  state: SessionState,
): string[] | undefined {
  return hasRecall(settings) ? audiencesOfSession(address, state, config().identities) : undefined;
}

/** It never throws, because a turn is worth running without its memories. */
export async function readForRecall(
  { bus, logger }: Context,
  address: Address,
  audiences: readonly string[],
): Promise<Policy["memory"]> {
  try {
    const view = await readMemories(bus, address.tenant, audiences);
    return view.size > 0 ? await (await import("@turnpike/tools/recall")).openRecall(view) : undefined;
  } catch (error) {
    logger.warn({ err: error, ...address }, "memory could not be read, so the session goes on without it");
    return { error: describeError(error) };
  }
}

/** The session's policy, with the memories that are needed to build its prompt. */
export async function policyForPrompt(context: Context, address: Address, state: SessionState): Promise<Policy> {
  const found = context.policies.get(address.tenant, state);
  const policy = found instanceof Promise ? await found : found;
  const audiences = recallAudiences(context, address, policy.agent, state);
  if (!audiences || !state.context.some(({ recall }) => recall?.memories.length)) return policy;
  return { ...policy, memory: await readForRecall(context, address, audiences) };
}
