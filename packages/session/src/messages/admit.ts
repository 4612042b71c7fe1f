import type { Failure } from "@turnpike/contracts/attempt";
import { Status } from "@turnpike/contracts/event";
import { type Feedback, type Inbound, QueueMode, type Say, type Tree } from "@turnpike/contracts/inbound";
import { textPart } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import type { Assignment, Task } from "@turnpike/contracts/task";
import { noteAsker } from "../chat/askers.ts";
import { checkoutForEdit } from "../chat/edit.ts";
import { isHeld } from "../chat/held.ts";
import { overhear } from "../chat/overheard.ts";
import { queueReply } from "../chat/replies.ts";
import type { Recorder } from "../recorder.ts";
import { rateStage } from "../stage-reducer.ts";
import { answerWaitingCall, isOnOtherBranch, reportOf } from "../tasks/parent.ts";
import { answerApproval } from "../turn/approvals.ts";
import { nameTaken, takeCallerResult } from "../turn/caller-tools.ts";
import { startTurn } from "../turn/set-up.ts";
import { admissionOf, recordAdmission, recordAdmissionAsPayer } from "./admission.ts";
import { checkOut, closeOpenCalls } from "./checkout.ts";
import { claimRefusal } from "./claim.ts";
import { parseCommand } from "./commands.ts";
import { labelsRefusal, recordLabels } from "./labels.ts";
import { planRefusal } from "./plan-choice.ts";
import { hasFailedAfterResults, takeResults } from "./results.ts";
import { joinRetry, type Presences } from "./retries.ts";
import { say } from "./say.ts";
import { stop } from "./stop.ts";

/** Admits a message to the session, once. A repeat of the same id is pointed to the first message's outcome. */
export function admit(recorder: Recorder, message: Inbound, presences?: Presences): void {
  const { id, sender, action } = message;
  if (action?.$case === "say" && action.value.results && hasFailedAfterResults(recorder.state, message)) {
    takeSay(recorder, message, { ...action.value, parts: [], results: undefined });
    return;
  }
  const first = admissionOf(recorder.state, id);
  if (first) {
    recorder.record("messageRepeated", { first });
    return;
  }
  if (joinRetry(recorder, message, presences)) return;
  noteAsker(recorder, message);
  if (recorder.state.task && (action?.$case === "say" || action?.$case === "checkout")) {
    recorder.refuse(id, "task_session", "This session is a task's. Give it more to do with `turnpike task continue`.");
    return;
  }
  if (action?.$case === "report") {
    takeReport(recorder, message, action.value);
    return;
  }
  const forbidden = message.plans && asksForTurn(action) && planRefusal(recorder, message);
  if (forbidden) {
    recorder.decline(id, Status.REFUSED, forbidden);
    return;
  }
  if (action?.$case === "say") {
    const refusal = claimRefusal(recorder.state, action.value);
    if (refusal) recorder.decline(id, Status.REFUSED, refusal);
    else takeSay(recorder, message, action.value);
    return;
  }
  const setsBranch = action?.$case === "checkout" || (action?.$case === "import" && !recorder.state.turn);
  (setsBranch ? recordAdmissionAsPayer : recordAdmission)(recorder, message);
  switch (action?.$case) {
    case "stop":
      stop(recorder, id, action.value.graceful);
      break;
    case "checkout":
      checkOut(recorder, id, action.value, sender);
      break;
    case "import":
      importTree(recorder, message, action.value);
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

function asksForTurn(action: Inbound["action"]): boolean {
  if (action?.$case === "checkout") return action.value.run;
  return action?.$case === "say" && !action.value.overheard && !parseCommand(action.value);
}

/** Fails a message that cannot be processed. If it is a copy of one that the session has, that one's outcome stands. */
export function failMessage(recorder: Recorder, message: Inbound, failure: Failure): void {
  const first = admissionOf(recorder.state, message.id);
  if (first) recorder.record("messageRepeated", { first });
  else if (!isHeld(recorder.state, message.id)) {
    noteAsker(recorder, message);
    recordAdmission(recorder, message);
    recorder.decline(message.id, Status.FAILED, failure);
  }
}

/** Admits text, which is a command, an edit or a message for the model, and whatever comes with it. */
function takeSay(recorder: Recorder, message: Inbound, said: Say): void {
  const { id, sender } = message;
  const refusal = refusalOf(recorder, said);
  if (refusal) {
    recorder.decline(id, Status.REFUSED, refusal);
    return;
  }
  if (said.history) recordImport(recorder, said.history);
  const command = parseCommand(said);
  const checkout = said.replaces && !said.overheard && !command && checkoutForEdit(recorder, id, said);
  if (said.results) takeResults(recorder, message, said, said.results.results);
  else if (!said.overheard && !command && !checkout) say(recorder, message, said);
  else {
    // A command such as /compact may call a model. It must not make its sender pay for another's running turn.
    (command && !recorder.state.turn ? recordAdmissionAsPayer : recordAdmission)(recorder, message);
    if (said.overheard) overhear(recorder, message, said);
    else if (checkout) checkOut(recorder, id, checkout, sender);
    else command?.(recorder, message);
  }
}

function refusalOf({ state, policy }: Recorder, { labels, tools, history }: Say): Failure | undefined {
  const taken = nameTaken(policy, tools);
  if (taken) {
    const message = `The agent has a tool named "${taken}" of its own. Give yours another name.`;
    return { code: "tool_name_taken", message };
  }
  return labelsRefusal(state, labels) ?? (history && importRefusal(state));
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
  recordLabels(recorder, task.labels);
  recorder.record("taskStarted", task);
  startTurn(recorder, [{ messageId: id, parts: [textPart(text)], sender, mode: QueueMode.UNSPECIFIED }]);
}

function importTree(recorder: Recorder, { id: messageId, labels }: Inbound, tree: Tree): void {
  const refusal = importRefusal(recorder.state) ?? labelsRefusal(recorder.state, labels);
  if (refusal) {
    recorder.decline(messageId, Status.REFUSED, refusal);
    return;
  }
  recordLabels(recorder, labels);
  recordImport(recorder, tree);
  recorder.reply(messageId, `Imported ${tree.nodes.length} nodes.`);
}

function importRefusal({ lastNode, lastTurn, leafId, info }: SessionState): Failure | undefined {
  if (lastNode === 0 && lastTurn === 0 && !leafId) return undefined;
  return {
    code: "session_exists",
    message: `The session ${JSON.stringify(info?.name)} exists. Import under another name.`,
  };
}

function recordImport(recorder: Recorder, tree: Tree): void {
  recorder.record("sessionImported", tree);
  closeOpenCalls(recorder);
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
