import type { Candidate } from "@turnpike/contracts/attempt";
import { sameCandidate } from "@turnpike/contracts/candidates";
import type { Stage } from "@turnpike/contracts/decision";
import type { ToolCall } from "@turnpike/contracts/message";
import type { SessionState } from "@turnpike/contracts/state";
import type { Policy } from "./policy.ts";

/** The stage whose decision is frozen now. */
export function openStage({ stage }: SessionState): Stage | undefined {
  return stage?.status === "" ? stage : undefined;
}

/** Adds a step's tool calls to its stage. One that repeats an `earlier` call of the turn is counted as such too. */
export function countCalls(stage: Stage, calls: readonly ToolCall[], earlier: readonly ToolCall[]): Stage {
  const repeats = calls.filter((call) =>
    earlier.some((it) => it.name === call.name && it.arguments === call.arguments),
  );
  return {
    ...stage,
    toolCalls: stage.toolCalls + calls.length,
    repeatedToolCalls: stage.repeatedToolCalls + repeats.length,
  };
}

/** The plan for the next decision. A running turn keeps its version. */
export function planOf(state: SessionState, policy: Policy): { plan: string; version: number } {
  const decision = state.stageTurn === state.turn?.number ? state.stage?.decision : undefined;
  if (decision) return { plan: decision.plan, version: decision.version };
  return { plan: state.settings?.plan || policy.agent.plan, version: 0 };
}

/**
 * The order in which a stage's next step tries its candidates. The model that answered last goes first, which keeps
 * the provider's cache warm, and a stage that has run over into primary stays there.
 */
export function relayOrder({ decision, answeredBy }: Pick<Stage, "decision" | "answeredBy">): readonly Candidate[] {
  const candidates = decision?.candidates ?? [];
  const last = answeredBy.at(-1);
  if (!last) return candidates;
  const allowed = (other: Candidate) => last.group !== "primary" || other.group === "primary";
  return [last, ...candidates.filter((other) => allowed(other) && !sameCandidate(other, last))];
}
