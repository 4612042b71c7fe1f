import type { Event, MessageAdmitted, ModelCalled } from "@turnpike/contracts/event";
import { Purpose } from "@turnpike/contracts/event";
import { SessionState, type Turn } from "@turnpike/contracts/state";
import { evolveChat } from "./chat/evolve-chat.ts";
import { afterCheck, afterRejection } from "./checks/evolve-checks.ts";
import { anchorOf } from "./context/tokens.ts";
import { evolveAwaited } from "./evolve-awaited.ts";
import { changeCalls, closeApproval, openApproval, passHooks } from "./evolve-calls.ts";
import { activateBranch, addNode, importTree, trimHistory } from "./evolve-tree.ts";
import { hookEditsOf } from "./hook-edits.ts";
import { answeringAttempt, evolveStage, newStage } from "./stage-reducer.ts";

export const initialState: SessionState = SessionState.create();

/** A repeated idempotency key is recognised among this many of the session's latest messages. */
const REMEMBERED_MESSAGES = 500;
/**
 * How many model calls may be waiting for their attempts to be recorded. Only a call whose runner died never reports.
 */
const AWAITED_CALLS = 32;

export function evolve(state: SessionState, event: Event): SessionState {
  const chat = evolveChat(state, event);
  const awaited = evolveAwaited(state, event);
  return evolveCore(chat === state.chat && awaited === state.awaited ? state : { ...state, chat, awaited }, event);
}

function evolveCore(state: SessionState, { kind }: Event): SessionState {
  switch (kind?.$case) {
    case "sessionCreated":
      return { ...state, info: kind.value };
    case "sessionErased":
      return {
        ...initialState,
        chat: state.chat,
        lastEpoch: kind.value.lastEpoch,
        lastApproval: kind.value.lastApproval,
      };
    case "settingsChanged":
      return { ...state, settings: kind.value };
    case "sessionLabelled":
      return { ...state, labels: kind.value };
    case "messageAdmitted":
      return admitMessage(state, kind.value);
    case "messageEnded":
      return {
        ...state,
        queue: state.queue.filter(({ messageId }) => messageId !== kind.value.messageId),
        sideQuestions: state.sideQuestions.filter(({ messageId }) => messageId !== kind.value.messageId),
      };
    case "sideQuestionAsked": {
      const others = state.sideQuestions.filter(({ messageId }) => messageId !== kind.value.messageId);
      return { ...awaitCall(state, kind.value.epoch, Purpose.SIDE), sideQuestions: [...others, kind.value] };
    }

    case "nodeAdded":
      return addNode(state, kind.value);
    case "branchActivated":
      return activateBranch(state, kind.value);
    case "sessionImported":
      return importTree(state, kind.value);
    case "historyTrimmed":
      return trimHistory(state, kind.value);
    case "summaryRequested":
      return { ...awaitCall(state, kind.value.epoch, Purpose.SUMMARY), summarising: kind.value };
    case "summaryEnded": {
      const { failure } = kind.value;
      if (!failure) return { ...state, summarising: undefined, summaryFailures: 0 };
      if (failure.code === "stale") return { ...state, summarising: undefined };
      const failed = withTurn(state, { summaryFailed: true });
      return { ...failed, summarising: undefined, summaryFailures: state.summaryFailures + 1 };
    }

    case "turnStarted": {
      const { turn: number, messageId, agentRef } = kind.value;
      const turn = newTurn(number, messageId, state.summary?.id ?? "");
      if (agentRef) turn.agentRef = agentRef;
      return { ...state, lastTurn: number, turn };
    }
    case "turnFinished":
      return { ...state, turn: undefined };
    case "closingRequested":
      return withTurn(state, { closing: kind.value.reason });
    case "optionsSet":
      return withTurn(state, { options: kind.value, schemaRefused: undefined });
    case "schemaRefused":
      return withTurn(state, { schemaRefused: true });
    case "answerRejected":
      return withTurn(state, afterRejection(state, kind.value));
    case "checkRequested": {
      const { epoch, answer = state.turn?.check?.answer } = kind.value;
      const awaiting = kind.value.kind === "model" ? awaitCall(state, epoch, Purpose.CHECK) : state;
      return withTurn({ ...awaiting, lastEpoch: epoch }, { check: { ...kind.value, answer } });
    }
    case "answerChecked":
      return withTurn(
        { ...state, stage: state.stage && evolveStage(state.stage, kind) },
        afterCheck(state, kind.value),
      );
    case "contextOverflowed":
      return withTurn(state, { refusedBytes: kind.value.promptBytes, overflows: (state.turn?.overflows ?? 0) + 1 });
    case "stepStarted": {
      const awaiting = awaitCall(state, kind.value.epoch, Purpose.STEP, state.stage?.number);
      return withTurn(awaiting, { step: kind.value, rebuilt: false });
    }
    case "modelCalled":
      return recordCall({ ...state, stage: state.stage && evolveStage(state.stage, kind) }, kind.value);
    case "toolsRequested":
      return changeCalls(state, kind.value.callIds, { deadlineMs: kind.value.deadlineMs });
    case "toolsDeclared":
      // A batched caller sends all of its tools each time, so they replace the earlier ones.
      return withTurn(state, {
        callerTools: [...(kind.value.batched ? [] : (state.turn?.callerTools ?? [])), kind.value],
      });
    case "callerAsked":
      return changeCalls(state, [kind.value.call?.id], { deadlineMs: kind.value.deadlineMs, atCaller: true });
    case "hooksAsked":
      return changeCalls(state, [kind.value.callId], { hooks: "asked" });
    case "hooksPassed":
      return passHooks(state, kind.value);
    case "approvalRequested":
      return openApproval(state, kind.value);
    case "approvalEnded":
      return closeApproval(state, kind.value);

    case "taskStarted":
    case "taskEnded":
      return { ...state, task: kind.value };
    case "outsideSessionOpened":
      return { ...state, outsideSessionId: kind.value };

    case "stageDecided":
      return { ...state, stage: newStage(kind.value.stage, kind.value.decision), stageTurn: kind.value.turn };
    case "stageEnded":
    case "feedbackGiven":
      return { ...state, stage: state.stage && evolveStage(state.stage, kind) };

    case "leaseTaken":
      return { ...state, lease: kind.value };
    case "leaseReleased":
      return { ...state, lease: undefined };

    case "chatAsked":
    case "messageHeld":
    case "attachmentsRead":
    case "messageReleased":
    case "messageOverheard":
    case "replyQueued":
    case "replyEnded":
    case "replyExpected":
    case "messageRepeated":
    case "callerLeft":
    case "callerAnswered":
    // Only a gateway session has the next five.
    case "requestEnded":
    case "toolsUsed":
    case "stageReopened":
    case "stageRestored":
    case "checkpointTaken":
    case "responseStored":
    // A later release may add an event that is safe to skip without raising the format.
    case undefined:
      return state;
  }
}

function withTurn(state: SessionState, change: Partial<Turn>): SessionState {
  return state.turn ? { ...state, turn: { ...state.turn, ...change } } : state;
}

function newTurn(number: number, messageId: string, summaryId: string): Turn {
  return {
    number,
    messageIds: messageId ? [messageId] : [],
    summaryId,
    steps: 0,
    step: undefined,
    calls: [],
    callsEpoch: 0,
    failuresInRow: 0,
    closing: "",
    refusedBytes: 0,
    overflows: 0,
    summaryFailed: false,
    rebuilt: false,
    callerTools: [],
  };
}

function admitMessage(state: SessionState, admitted: MessageAdmitted): SessionState {
  const { waiting, payer = state.payer } = admitted;
  const recent = [
    ...state.recent.slice(1 - REMEMBERED_MESSAGES),
    { ...admitted, waiting: undefined, request: undefined },
  ];
  return { ...state, recent, payer, queue: waiting ? [...state.queue, waiting] : state.queue };
}

function awaitCall(state: SessionState, epoch: number, purpose: Purpose, stage = 0): SessionState {
  const unrecorded = [...state.unrecorded.slice(1 - AWAITED_CALLS), { epoch, purpose, stage, attempts: [] }];
  return { ...state, lastEpoch: epoch, unrecorded };
}

function recordCall(state: SessionState, { epoch, attempts, request }: ModelCalled): SessionState {
  const next = { ...state, unrecorded: state.unrecorded.filter((call) => call.epoch !== epoch) };
  const changesEdits = request && (request.edits.length > 0 || (!request.keepsEdits && state.hookEdits.length > 0));
  if (changesEdits) next.hookEdits = hookEditsOf(request, state.hookEdits);
  const { turn } = state;
  if (turn?.step?.epoch !== epoch) return next;
  const answer = answeringAttempt(attempts);
  if (!answer) return { ...next, turn: { ...turn, step: undefined } };
  return {
    ...next,
    anchor: anchorOf(turn.step.promptBytes, answer.usage),
    turn: { ...turn, step: undefined, steps: turn.steps + 1, callsEpoch: epoch, overflows: 0 },
  };
}
