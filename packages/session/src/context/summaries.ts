import type { Failure } from "@turnpike/contracts/attempt";
import { modelName } from "@turnpike/contracts/candidates";
import { Status, type SummaryRequested } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { textPart } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import type { SummaryOutcome } from "@turnpike/contracts/work";
import { recordAttempts } from "../evidence.ts";
import type { Policy } from "../policy.ts";
import type { Recorder } from "../recorder.ts";
import { planOf } from "../stage.ts";
import { isTurnBoundary, nextTurnStart } from "./boundaries.ts";
import { inputBudget, isPlainlyUnder, type Load, loadOf, safeCut } from "./budget.ts";
import { byteLength, measureMessage } from "./tokens.ts";

/** A long history is summarised in several jobs, so that each can meet its deadline. */
const JOB_BYTES = 400_000;
/** More than this, as after a long import, would take minutes. The turn answers from recent history meanwhile. */
const WAIT_BYTES = 4 * JOB_BYTES;
/** After this many failures in a row, turns stop waiting for summaries until one succeeds. */
const PATIENCE = 2;
/** Turns are left out in large batches, so that the provider's prompt cache keeps hitting between them. */
const SHARE_AFTER_TRIM = 0.5;

/** The budget between turns: that of the model which is likely to answer next. */
export function idleBudget(state: SessionState, policy: Policy): number | undefined {
  const { plan } = planOf(state, policy);
  const [likely] = (state.stage?.decision?.plan === plan && state.stage.decision.candidates) || policy.candidates(plan);
  return likely && inputBudget(policy.limits(likely));
}

/** After a turn: starts a summary once the history reaches the threshold. No turn waits for it. */
export function summariseInBackground(recorder: Recorder): void {
  const { state, policy } = recorder;
  const { enabled, threshold } = policy.agent.compaction;
  if (!enabled || state.summarising || state.summaryFailures >= PATIENCE || policy.fault) return;
  const budget = idleBudget(state, policy);
  if (budget === undefined || (state.hidden === 0 && isPlainlyUnder(threshold, state, policy, budget))) return;
  const load = loadOf(state, policy, budget);
  if (load.pressure >= threshold || state.hidden > 0) requestSummary(recorder, load, budget);
}

/** Before a call whose history does not fit: waits for a summary, or else leaves the oldest turns out. */
export function makeRoom(recorder: Recorder, load: Load, budget: number): void {
  const { state, policy } = recorder;
  const { enabled } = policy.agent.compaction;
  if (enabled && !state.summarising) requestSummary(recorder, load, budget);
  const isHopeful = enabled && state.summaryFailures < PATIENCE && !state.turn?.summaryFailed;
  const backlog = state.hidden + load.earlier.messages;
  if (isHopeful && upTo(WAIT_BYTES, state.context, backlog) === backlog) return;
  recorder.record("historyTrimmed", { nodes: safeCut(load, Infinity, SHARE_AFTER_TRIM), retained: enabled });
}

/** Returns false if everything is recent enough to keep. */
export function requestSummary(recorder: Recorder, load: Load, budget: number, messageId = "", focus = ""): boolean {
  const { state, policy, circumstances } = recorder;
  const { preserveRecent, threshold, summaryMaxTokens, timeoutMs } = policy.agent.compaction;
  const covered = upTo(JOB_BYTES, state.context, state.hidden + safeCut(load, preserveRecent, threshold));
  const last = state.context[covered - 1];
  if (!last) return false;
  recorder.record("summaryRequested", {
    epoch: state.lastEpoch + 1,
    leafId: state.leafId,
    lastCoveredId: last.id,
    maxTokens: Math.min(summaryMaxTokens, Math.ceil(budget / 4)),
    deadlineMs: circumstances.nowMs + timeoutMs,
    messageId,
    focus,
  });
  return true;
}

/** The cut, or an earlier turn boundary at about this many bytes. */
function upTo(mostBytes: number, nodes: readonly Node[], cut: number): number {
  let bytes = 0;
  for (let index = 0; index < cut; index++) {
    bytes += measureMessage(nodes[index]?.message, byteLength);
    if (bytes > mostBytes) return nextTurnStart(nodes, index);
  }
  return cut;
}

export function recordSummary(recorder: Recorder, { epoch, attempts, text, failure }: SummaryOutcome): void {
  recordAttempts(recorder, epoch, attempts);
  const { summarising, context } = recorder.state;
  if (summarising?.epoch !== epoch) return;
  // A summary stands for a node and its ancestors, so it holds on any branch that still runs through that node.
  const covered = context.findIndex(({ id }) => id === summarising.lastCoveredId) + 1;
  const stale =
    covered === 0 || !isTurnBoundary(context, covered) || (recorder.state.turn && covered === context.length);
  if (failure || stale) {
    endSummary(recorder, failure ?? { code: "stale", message: "The conversation moved to another branch meanwhile." });
    return;
  }
  const { candidate, usage } = attempts.at(-1) ?? {};
  const firstKeptId = context[covered]?.id ?? "";
  recorder.addNode(Role.SYSTEM, [textPart(text)], { turn: 0, firstKeptId, model: modelName(candidate), usage });
  recorder.record("summaryEnded", { epoch, failure: undefined });
  if (summarising.messageId) continueCommand(recorder, summarising, context.slice(0, covered));
  if (recorder.state.hidden > 0) summariseInBackground(recorder);
}

/** `/compact` is answered after its last job, and one that was full may have left more for another. */
function continueCommand(recorder: Recorder, { messageId, focus }: SummaryRequested, covered: readonly Node[]): void {
  const { state, policy } = recorder;
  const bytes = covered.reduce((sum, { message }) => sum + measureMessage(message, byteLength), 0);
  const budget = bytes > JOB_BYTES && idleBudget(state, policy);
  if (budget && requestSummary(recorder, loadOf(state, policy, budget), budget, messageId, focus)) return;
  const kept = state.context.length;
  recorder.reply(messageId, `Summarised the earlier messages${kept > 0 ? `, and kept the newest ${kept}` : ""}.`);
}

export function endSummary(recorder: Recorder, failure: Failure): void {
  const { summarising } = recorder.state;
  if (!summarising) return;
  recorder.record("summaryEnded", { epoch: summarising.epoch, failure });
  if (summarising.messageId) recorder.decline(summarising.messageId, Status.FAILED, failure);
}
