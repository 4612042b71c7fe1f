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
import { type ContextLoad, inputTokenLimit, isPlainlyUnder, loadOf, safeCut } from "./token-limit.ts";
import { byteLength, measureMessage } from "./tokens.ts";

/** A long history is summarised in several jobs, so that each can meet its deadline. */
const JOB_BYTES = 400_000;
/**
 * A turn does not wait for a summary of more bytes than this, as after a long import, because that would take minutes.
 * It answers from the recent history instead.
 */
const WAIT_BYTES = 4 * JOB_BYTES;
/** After this many failures in a row, turns stop waiting for summaries until one succeeds. */
const MAX_SUMMARY_FAILURES = 2;
/**
 * A trim cuts the history to this share of its limit. Large, rare cuts let the provider's prompt cache keep hitting.
 */
const SHARE_AFTER_TRIM = 0.5;

/** The token limit between turns, taken from the model that is likely to answer next. */
export function idleTokenLimit(state: SessionState, policy: Policy): number | undefined {
  const { plan } = planOf(state, policy);
  const [likely] = (state.stage?.decision?.plan === plan && state.stage.decision.candidates) || policy.candidates(plan);
  return likely && inputTokenLimit(policy.limits(likely));
}

/** After a turn: starts a summary once the history reaches the threshold. No turn waits for it. */
export function summariseInBackground(recorder: Recorder): void {
  const { state, policy } = recorder;
  const { enabled, threshold } = policy.agent.compaction;
  if (!enabled || state.summarising || state.summaryFailures >= MAX_SUMMARY_FAILURES || policy.fault) return;
  const tokenLimit = idleTokenLimit(state, policy);
  if (tokenLimit === undefined || (state.hidden === 0 && isPlainlyUnder(threshold, state, policy, tokenLimit))) return;
  const load = loadOf(state, policy, tokenLimit);
  if (load.pressure >= threshold || state.hidden > 0) requestSummary(recorder, load, tokenLimit);
}

/** Before a call whose history does not fit: waits for a summary, or else leaves the oldest turns out. */
export function summariseOrTrim(recorder: Recorder, load: ContextLoad, tokenLimit: number): void {
  const { state, policy } = recorder;
  const { enabled } = policy.agent.compaction;
  if (enabled && !state.summarising) requestSummary(recorder, load, tokenLimit);
  const isHopeful = enabled && state.summaryFailures < MAX_SUMMARY_FAILURES && !state.turn?.summaryFailed;
  const backlog = state.hidden + load.earlier.messages;
  if (isHopeful && upTo(WAIT_BYTES, state.context, backlog) === backlog) return;
  recorder.record("historyTrimmed", { nodes: safeCut(load, Infinity, SHARE_AFTER_TRIM), retained: enabled });
}

/** Requests a summary of the older history. Returns false if all of the history is recent enough to keep. */
export function requestSummary(
  recorder: Recorder,
  load: ContextLoad,
  tokenLimit: number,
  messageId = "",
  focus = "",
): boolean {
  const { state, policy, context } = recorder;
  const { preserveRecent, threshold, summaryMaxTokens, timeoutMs } = policy.agent.compaction;
  const covered = upTo(JOB_BYTES, state.context, state.hidden + safeCut(load, preserveRecent, threshold));
  const last = state.context[covered - 1];
  if (!last) return false;
  recorder.record("summaryRequested", {
    epoch: state.lastEpoch + 1,
    leafId: state.leafId,
    lastCoveredId: last.id,
    maxTokens: Math.min(summaryMaxTokens, Math.ceil(tokenLimit / 4)),
    deadlineMs: context.nowMs + timeoutMs,
    messageId,
    focus,
  });
  return true;
}

/** Returns `cut`, or an earlier turn boundary if the nodes before `cut` hold more than about `mostBytes`. */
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
  // A summary covers a node and its ancestors, so it is valid on any branch that still contains that node.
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

/** Continues `/compact` after a summary job: starts another if the job was full and more remains, or else replies. */
function continueCommand(recorder: Recorder, { messageId, focus }: SummaryRequested, covered: readonly Node[]): void {
  const { state, policy } = recorder;
  const bytes = covered.reduce((sum, { message }) => sum + measureMessage(message, byteLength), 0);
  const tokenLimit = bytes > JOB_BYTES && idleTokenLimit(state, policy);
  if (tokenLimit && requestSummary(recorder, loadOf(state, policy, tokenLimit), tokenLimit, messageId, focus)) return;
  const kept = state.context.length;
  recorder.reply(messageId, `Summarised the earlier messages${kept > 0 ? `, and kept the newest ${kept}` : ""}.`);
}

export function endSummary(recorder: Recorder, failure: Failure): void {
  const { summarising } = recorder.state;
  if (!summarising) return;
  recorder.record("summaryEnded", { epoch: summarising.epoch, failure });
  if (summarising.messageId) recorder.decline(summarising.messageId, Status.FAILED, failure);
}
