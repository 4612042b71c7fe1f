import type { Waiting } from "@turnpike/contracts/event";
import { type Feedback, type Inbound, QueueMode, type Say, type Tree } from "@turnpike/contracts/inbound";
import { textPart } from "@turnpike/contracts/parts";
import type { Assignment, Task } from "@turnpike/contracts/task";
import { noteAsker, othersAsking } from "../chat/askers.ts";
import { checkoutForEdit } from "../chat/edit.ts";
import { overhear } from "../chat/overheard.ts";
import { queueReply } from "../chat/replies.ts";
import type { Recorder } from "../recorder.ts";
import { rateStage } from "../stage-reducer.ts";
import { answerWaitingCall, isOnOtherBranch, reportOf } from "../tasks/parent.ts";
import { answerApproval } from "../turn/approvals.ts";
import { nameTaken, takeCallerResult } from "../turn/caller-tools.ts";
import { stopTurn } from "../turn/finalize.ts";
import { startTurn } from "../turn/set-up.ts";
import { checkOut, closeOpenCalls } from "./checkout.ts";
import { parseCommand } from "./commands.ts";
import { queueModeOf } from "./queue-mode.ts";
import { stop } from "./stop.ts";

/** Admits a message to the session, once. A repeat of the same id is pointed to the first message's outcome. */
export function admit(recorder: Recorder, message: Inbound): void {
  const { id, sender, action } = message;
  const first = recorder.state.recent.find(({ messageId }) => messageId === id);
  if (first) {
    recorder.record("messageRepeated", { first });
    return;
  }
  noteAsker(recorder, message);
  if (recorder.state.task && (action?.$case === "say" || action?.$case === "checkout")) {
    recorder.refuse(id, "task_session", "This session is a task's. Give it more to do with `turnpike task continue`.");
    return;
  }
  if (action?.$case === "report") {
    takeReport(recorder, message, action.value);
    return;
  }
  if (action?.$case === "say" && action.value.overheard) {
    recordAdmission(recorder, message);
    overhear(recorder, message, action.value);
    return;
  }
  const command = action?.$case === "say" ? parseCommand(action.value) : undefined;
  if (action?.$case === "say" && !command) {
    const checkout = action.value.replaces ? checkoutForEdit(recorder, id, action.value) : undefined;
    if (checkout) {
      recordAdmission(recorder, message);
      checkOut(recorder, id, checkout, sender);
    } else say(recorder, message, action.value);
    return;
  }
  recordAdmission(recorder, message);
  switch (action?.$case) {
    case "say":
      command?.(recorder, message);
      break;
    case "stop":
      stop(recorder, id, action.value.graceful);
      break;
    case "checkout":
      checkOut(recorder, id, action.value, sender);
      break;
    case "import":
      importTree(recorder, id, action.value);
      break;
    case "feedback":
      giveFeedback(recorder, id, action.value);
      break;
    case "approval":
      answerApproval(recorder, message, action.value);
      break;
    case "result":
      takeCallerResult(recorder, message, action.value);
      break;
    case "assignment":
      takeAssignment(recorder, message, action.value);
      break;
    case "resend": {
      const { number, place, text, file, approval } = action.value;
      queueReply(recorder, { place, text, file, approval, resends: number });
      recorder.reply(id, `Queued reply ${number} again, as reply ${recorder.state.chat?.lastReply}.`);
      break;
    }
    case undefined:
      recorder.refuse(id, "unknown_action", "This replica does not know what the message asks for.");
      break;
  }
}

export function recordAdmission(recorder: Recorder, { id, fingerprint }: Inbound, waiting?: Waiting): void {
  recorder.record("messageAdmitted", { messageId: id, fingerprint, after: recorder.context.head, waiting });
}

function say(recorder: Recorder, message: Inbound, { parts, mode, tools }: Say): void {
  const { turn, queue } = recorder.state;
  const { maxMessages } = recorder.policy.agent.queue;
  const alone = othersAsking(recorder.state, message.id).length === 0;
  const chosen = alone ? mode || queueModeOf(recorder) : QueueMode.FOLLOWUP;
  const waiting = { messageId: message.id, parts, sender: message.sender, mode: chosen, tools };
  const taken = nameTaken(recorder.policy, tools);

  if (taken) recorder.refuse(message.id, "tool_name_taken", `The agent has a tool named "${taken}" of its own.`);
  else if (!turn || waiting.mode === QueueMode.INTERRUPT) {
    recordAdmission(recorder, message);
    stopTurn(recorder, { code: "interrupted", message: "A newer message interrupted this turn." });
    // Messages that were waiting share the new turn, which keeps their order and leaves none unanswered.
    startTurn(recorder, [...queue, waiting]);
  } else if (queue.length < maxMessages) recordAdmission(recorder, message, waiting);
  // The refused message is not recorded as admitted, so the same key may be sent again later.
  else recorder.refuse(message.id, "queue_full", `${maxMessages} messages are already waiting. Try again later.`);
}

/**
 * Admits a delegated task's report. A report is never refused and never disturbs a running turn. Reports that are
 * queued together share the next turn.
 */
function takeReport(recorder: Recorder, message: Inbound, task: Task): void {
  if (answerWaitingCall(recorder, task) || isOnOtherBranch(recorder.state, task)) {
    recordAdmission(recorder, message);
    recorder.reply(message.id, "");
    return;
  }
  const parts = [textPart(reportOf(task))];
  recordAdmission(recorder, message, { messageId: message.id, parts, sender: undefined, mode: QueueMode.COLLECT });
}

function takeAssignment(recorder: Recorder, { id, sender }: Inbound, { task, text }: Assignment): void {
  if (recorder.state.turn || task?.turn !== recorder.state.lastTurn + 1) {
    recorder.refuse(id, "stale_turn", "The task has moved on since this was sent.");
    return;
  }
  recorder.record("taskStarted", task);
  startTurn(recorder, [{ messageId: id, parts: [textPart(text)], sender, mode: QueueMode.UNSPECIFIED }]);
}

function importTree(recorder: Recorder, messageId: string, tree: Tree): void {
  if (recorder.state.lastNode > 0 || recorder.state.lastTurn > 0 || recorder.state.leafId) {
    const name = JSON.stringify(recorder.state.info?.name);
    recorder.refuse(messageId, "session_exists", `The session ${name} exists. Import under another name.`);
    return;
  }
  recorder.record("sessionImported", tree);
  closeOpenCalls(recorder);
  recorder.reply(messageId, `Imported ${tree.nodes.length} nodes.`);
}

function giveFeedback(recorder: Recorder, messageId: string, feedback: Feedback): void {
  const rating = rateStage(feedback, recorder.state.stage?.number ?? 0);
  if ("code" in rating) {
    recorder.refuse(messageId, rating.code, rating.message);
    return;
  }
  recorder.record("feedbackGiven", rating.feedback);
  recorder.reply(messageId, rating.reply);
}
