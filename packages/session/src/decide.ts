import { Verdict } from "@turnpike/contracts/approval";
import type { AttachmentsRead } from "@turnpike/contracts/attachment";
import { Attempt, type Failure } from "@turnpike/contracts/attempt";
import type { Decision } from "@turnpike/contracts/decision";
import { type Event, type SessionInfo, Status } from "@turnpike/contracts/event";
import type { Inbound } from "@turnpike/contracts/inbound";
import type { ToolCall } from "@turnpike/contracts/message";
import type { ReplyEnded } from "@turnpike/contracts/reply";
import type { RequestRecord } from "@turnpike/contracts/request_record";
import type { SessionState } from "@turnpike/contracts/state";
import type { OutsideNews } from "@turnpike/contracts/task";
import type { SummaryOutcome, ToolOutcome } from "@turnpike/contracts/work";
import { holdMessage, recordAttachments, releaseMessage } from "./chat/held.ts";
import { advanceOutbox, endReply, notifyChat } from "./chat/replies.ts";
import { finishCheckCall, restartCheck } from "./checks/by-model.ts";
import { awaitCheck, isCheckOutcome, recordCheckOutcome } from "./checks/run.ts";
import { endSummary, recordSummary } from "./context/summaries.ts";
import { jobsOf } from "./effects.ts";
import { recordAttempts } from "./evidence.ts";
import { admit, failMessage } from "./messages/admit.ts";
import { type Presences, recordCallerAnswered, recordDeparture } from "./messages/retries.ts";
import { answerSideQuestion } from "./messages/side-question.ts";
import type { DecisionContext } from "./policy.ts";
import { Recorder } from "./recorder.ts";
import { failoverOrder } from "./stage.ts";
import { awaitExternal, recordExternalNews, recordExternalOutcome } from "./tasks/external.ts";
import { runningTask } from "./tasks/worker.ts";
import { endApproval } from "./turn/approvals.ts";
import { finishStep, type ModelResult } from "./turn/call-model.ts";
import { batchedCallsAtCaller } from "./turn/caller-tools.ts";
import { executeTools } from "./turn/execute-tools.ts";
import { failTurn, stopTurn } from "./turn/finalize.ts";
import { recordHooks } from "./turn/hooks.ts";
import { recordToolOutcome } from "./turn/results.ts";
import { recordDecision, setUp, startWaitingTurn, steeringOf } from "./turn/set-up.ts";

export type Input =
  | {
      readonly type: "Admit";
      readonly session: SessionInfo | undefined;
      readonly message: Inbound;
      readonly presences?: Presences;
    }
  /** A message has just got its answer, and its caller is no longer waiting. */
  | { readonly type: "RecordDeparture"; readonly messageId: string }
  | { readonly type: "RecordCallerAnswered"; readonly messageId: string }
  | { readonly type: "RecordDecision"; readonly id: string; readonly outcome: Decision | Failure }
  | {
      readonly type: "RecordModelResult";
      readonly epoch: number;
      readonly result: ModelResult;
      readonly request?: RequestRecord | undefined;
    }
  | { readonly type: "RecordToolOutcome"; readonly outcome: ToolOutcome }
  | { readonly type: "RecordHooks"; readonly id: string; readonly outcome: ToolCall | Failure }
  /** A hook has aborted the turn. `last`, the input that the hook was asked about, is recorded first. */
  | { readonly type: "Abort"; readonly last: Input; readonly failure: Failure }
  | { readonly type: "RecordExternalNews"; readonly news: OutsideNews }
  | { readonly type: "RecordSummary"; readonly outcome: SummaryOutcome }
  | { readonly type: "RecordReply"; readonly outcome: ReplyEnded }
  | { readonly type: "RecordAttachments"; readonly read: AttachmentsRead }
  /** A deadline has passed, according to the clock of the replica that ran its timer. */
  | { readonly type: "Wake"; readonly dueMs: number }
  /** The lease's holder has stopped sending heartbeats, and this replica takes over its work, or fails it. */
  | { readonly type: "TakeOver"; readonly failure?: Failure | undefined }
  /** An input could not be processed. It fails its message if it had one, and else the running turn. */
  | { readonly type: "GiveUp"; readonly message: Inbound | undefined; readonly failure: Failure };

/** Events, and the state that `evolve` makes of them. */
export interface Change {
  readonly events: Event[];
  readonly state: SessionState;
}

/**
 * Returns the events that an input causes: its own, then those of every phase that can run before the session waits.
 */
export function decide(state: SessionState, input: Input, context: DecisionContext): Change {
  const early = input.type === "Wake" && input.dueMs > context.nowMs;
  const recorder = new Recorder(state, early ? { ...context, nowMs: input.dueMs } : context, notifyChat);
  react(recorder, input);
  // A replica without a lease may still record the attempts of a stopped call, but it cannot start any work.
  if (!context.lease) return recorder;
  let seen: number;
  do {
    seen = recorder.events.length;
    advance(recorder);
    const released = recorder.state.chat && releaseMessage(recorder);
    if (released) admit(recorder, released);
  } while (recorder.events.length > seen);
  if (recorder.state.chat) advanceOutbox(recorder);

  const needsLease = jobsOf(recorder.state).length > 0;
  if (needsLease && !recorder.state.lease) recorder.record("leaseTaken", context.lease);
  if (!needsLease && recorder.state.lease) recorder.record("leaseReleased", {});
  return recorder;
}

function react(recorder: Recorder, input: Input): void {
  switch (input.type) {
    case "Admit":
      if (!recorder.state.info && input.session) recorder.record("sessionCreated", input.session);
      if (!holdMessage(recorder, input.message)) admit(recorder, input.message, input.presences);
      break;
    case "RecordDeparture":
      recordDeparture(recorder, input.messageId);
      break;
    case "RecordCallerAnswered":
      recordCallerAnswered(recorder, input.messageId);
      break;
    case "RecordDecision":
      recordDecision(recorder, input.id, input.outcome);
      break;
    case "RecordModelResult":
      recordModelResult(recorder, input);
      break;
    case "RecordToolOutcome":
      if (isCheckOutcome(recorder.state, input.outcome)) recordCheckOutcome(recorder, input.outcome);
      else if (recorder.state.task?.outside) recordExternalOutcome(recorder, input.outcome);
      else recordToolOutcome(recorder, input.outcome);
      break;
    case "RecordExternalNews":
      recordExternalNews(recorder, input.news);
      break;
    case "RecordHooks":
      recordHooks(recorder, input.id, input.outcome);
      break;
    case "Abort":
      react(recorder, input.last);
      failTurn(recorder, input.failure);
      break;
    case "RecordSummary":
      recordSummary(recorder, input.outcome);
      break;
    case "RecordReply":
      endReply(recorder, input.outcome);
      break;
    case "RecordAttachments":
      recordAttachments(recorder, input.read);
      break;
    case "TakeOver":
      takeOver(recorder, input.failure);
      break;
    case "GiveUp":
      giveUp(recorder, input.message, input.failure);
      break;
    case "Wake":
      break;
  }
}

/** Performs the session's next transition, or does nothing if the session has to wait. */
function advance(recorder: Recorder): void {
  const { state, context } = recorder;
  const { turn, summarising } = state;
  const expired = state.approvals.find(({ deadlineMs }) => deadlineMs <= context.nowMs);
  if (turn?.check) awaitCheck(recorder, turn.check);
  if (recorder.state !== state) return;
  if ((runningTask(state)?.deadlineMs ?? Infinity) <= context.nowMs) {
    failTurn(recorder, { code: "task_timeout", message: "The task ran out of time. What it had done stays done." });
  } else if (expired) endApproval(recorder, expired, Verdict.EXPIRED);
  else if (summarising && summarising.deadlineMs <= context.nowMs) {
    endSummary(recorder, { code: "summary_timeout", message: "The summary was not written in time." });
  } else if (!turn) startWaitingTurn(recorder);
  else if (turn.check) return;
  else if (state.task?.outside) awaitExternal(recorder, turn);
  else if (batchedCallsAtCaller(turn).some(({ deadlineMs }) => deadlineMs <= context.nowMs)) {
    // Nobody is waiting for this turn's answer, so the model is not called again.
    stopTurn(recorder, { code: "calls_expired", message: "The results of the tool calls did not come in time." });
  } else if (turn.calls.length > 0) {
    const steered = steeringOf(state).length > 0 ? "the user has sent a new message" : undefined;
    executeTools(recorder, turn, turn.closing ? "the turn is closing" : steered);
  } else if (!turn.step) setUp(recorder, turn);
}

function recordModelResult(
  recorder: Recorder,
  { epoch, result, request }: Input & { type: "RecordModelResult" },
): void {
  const { turn, sideQuestions } = recorder.state;
  const question = sideQuestions.find((asked) => asked.epoch === epoch);
  recordAttempts(recorder, epoch, result.attempts, request);
  if (turn?.step?.epoch === epoch) finishStep(recorder, turn, turn.step, result);
  if (turn?.check?.epoch === epoch) finishCheckCall(recorder, result);
  if (question) answerSideQuestion(recorder, question, result);
}

/**
 * Takes the lease, and records the model calls in flight as lost. They are made again under new epochs, unless `failure`
 * says that they keep killing their runners.
 */
function takeOver(recorder: Recorder, failure: Failure | undefined): void {
  const { turn, stage, sideQuestions } = recorder.state;
  const { lease } = recorder.context;
  if (!lease) return;
  recorder.record("leaseTaken", lease);
  const lost = Attempt.create({
    candidate: stage && failoverOrder(stage)[0],
    outcome: "lost",
    detail: "its runner stopped",
  });

  if (turn?.step) recordAttempts(recorder, turn.step.epoch, [lost]);
  if (turn?.check?.kind === "model") restartCheck(recorder, turn.check, failure);
  else if (failure) failTurn(recorder, failure);
  for (const question of sideQuestions) {
    recordAttempts(recorder, question.epoch, [lost]);
    if (failure) recorder.decline(question.messageId, Status.FAILED, failure);
    else recorder.record("sideQuestionAsked", { ...question, epoch: recorder.state.lastEpoch + 1 });
  }
}

function giveUp(recorder: Recorder, message: Inbound | undefined, failure: Failure): void {
  if (message) {
    failMessage(recorder, message, failure);
    return;
  }
  failTurn(recorder, failure);
  for (const { messageId } of recorder.state.sideQuestions) recorder.decline(messageId, Status.FAILED, failure);
}
