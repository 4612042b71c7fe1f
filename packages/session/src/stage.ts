import type { Candidate } from "@turnpike/contracts/attempt";
import { sameCandidate } from "@turnpike/contracts/candidates";
import type { Stage } from "@turnpike/contracts/decision";
import type { SessionState } from "@turnpike/contracts/state";
import type { Policy } from "./policy.ts";
import { isOpen } from "./stage-reducer.ts";

/** The current stage, if it is still open and so its decision still applies. */
export function openStage({ stage }: SessionState): Stage | undefined {
  return stage && isOpen(stage) ? stage : undefined;
}

/** The plan for the next decision. A running turn keeps its version. */
export function planOf(state: SessionState, policy: Policy): { plan: string; version: number } {
  const decision = state.stageTurn === state.turn?.number ? state.stage?.decision : undefined;
  if (decision) return { plan: decision.plan, version: decision.version };
  return { plan: state.settings?.plan || policy.agent.plan, version: 0 };
}

/**
 * The order in which a stage's next step tries its candidates. The model that answered last goes first, which keeps the
 * provider's cache warm. A stage that has failed over to the primary group stays in that group.
 */
export function failoverOrder({ decision, answeredBy }: Pick<Stage, "decision" | "answeredBy">): readonly Candidate[] {
  const candidates = decision?.candidates ?? [];
  const last = answeredBy.at(-1);
  if (!last) return candidates;
  const allowed = (other: Candidate) => last.group !== "primary" || other.group === "primary";
  return [last, ...candidates.filter((other) => allowed(other) && !sameCandidate(other, last))];
}
