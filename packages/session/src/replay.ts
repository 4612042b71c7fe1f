// Builds the request that an agent would make at one point of a recorded conversation. It runs `decide` on a state that
// is never stored, so the request comes from the same rules as a real turn's.
import type { Failure } from "@turnpike/contracts/attempt";
import type { CallerTool } from "@turnpike/contracts/caller_tool";
import { CheckRequested } from "@turnpike/contracts/check";
import type { Decision } from "@turnpike/contracts/decision";
import { Lease, type SessionInfo } from "@turnpike/contracts/event";
import { type Part, Role } from "@turnpike/contracts/message";
import { Node } from "@turnpike/contracts/node";
import { callsOf } from "@turnpike/contracts/parts";
import { type SessionState, Turn } from "@turnpike/contracts/state";
import type { TurnOptions } from "@turnpike/contracts/turn_options";
import { turnStart } from "./context/boundaries.ts";
import { branchOf } from "./context/branch.ts";
import { decide } from "./decide.ts";
import { initialState } from "./evolve.ts";
import type { Policy } from "./policy.ts";
import { type PlannedModelCall, stepCall } from "./turn/call-model.ts";

export { resultOfCall } from "./checks/by-model.ts";
export { subjectOf } from "./checks/subject.ts";

/** What the caller had asked of the turn. */
export interface RecordedSettings {
  readonly tools: CallerTool[];
  readonly options: TurnOptions | undefined;
}

/** The state of a session whose running turn has got as far as the end of `path`. */
export function stateAfter(
  path: readonly Node[],
  info: SessionInfo,
  { tools, options }: RecordedSettings,
): SessionState {
  const { leafId, summary, nodes } = branchOf(path);
  const answers = nodes
    .slice(turnStart(nodes, nodes.length - 1))
    .filter(({ message }) => message?.role === Role.ASSISTANT);
  const calls = answers.flatMap(({ message }) => callsOf(message?.parts));
  const number = nodes.at(-1)?.turn ?? 1;
  const turn: Turn = {
    ...Turn.create({ number, summaryId: summary?.id, steps: answers.length }),
    callerTools: tools.length > 0 ? [{ tools, key: "" }] : [],
    options,
    hasCalledRequiredTool: calls.some(({ name }) => !options?.toolName || name === options.toolName),
  };
  return { ...initialState, info, leafId, summary, context: nodes, lastTurn: number, lastNode: path.length, turn };
}

/**
 * The model call that the turn makes next under this decision. No summary is written, so a history that is too long
 * loses its oldest turns, as it does while a summary is pending.
 */
export function nextCall(state: SessionState, given: Policy, decision: Decision): PlannedModelCall | Failure {
  const agent = { ...given.agent, compaction: { ...given.agent.compaction, enabled: false } };
  const policy = { ...given, agent, decideNow: () => decision, weighCache: undefined };
  const context = { policy, nowMs: decision.timeMs, head: 0, lease: Lease.create() };
  const change = decide(state, { type: "Wake", dueMs: 0 }, context);
  const step = change.state.turn?.step;
  if (step) return stepCall(change.state, policy, step);
  const [failure] = change.events.flatMap(({ kind }) => (kind?.$case === "turnFinished" && kind.value.failure) || []);
  return failure ?? { code: "internal", message: "The turn made no model call." };
}

/** The state in which this final answer waits for the agent's check. */
export function awaitingCheck(state: SessionState, parts: Part[]): SessionState {
  const answer = { ...Node.create(), message: { role: Role.ASSISTANT, parts } };
  const check = { ...CheckRequested.create({ owner: "agent" }), answer };
  return { ...state, turn: state.turn && { ...state.turn, check } };
}
