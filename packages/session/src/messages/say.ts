import type { Failure } from "@turnpike/contracts/attempt";
import { type Inbound, QueueMode, type Say } from "@turnpike/contracts/inbound";
import { othersAsking } from "../chat/askers.ts";
import type { Recorder } from "../recorder.ts";
import { batchedCallsAtCaller } from "../turn/caller-tools.ts";
import { stopTurn } from "../turn/finalize.ts";
import { canShareTurn } from "../turn/options.ts";
import { startTurn, startTurnWithoutText } from "../turn/set-up.ts";
import { recordAdmission, recordAdmissionAsPayer } from "./admission.ts";
import { queueModeOf } from "./queue-mode.ts";

const INTERRUPTED: Failure = { code: "interrupted", message: "A newer message interrupted this turn." };
const ABANDONED: Failure = {
  code: "calls_abandoned",
  message: "A new message came in place of the results of this turn's tool calls.",
};

/** Starts a turn for a message, or puts the message in the queue. */
export function say(recorder: Recorder, message: Inbound, { parts, mode, tools, options }: Say): void {
  const { turn, queue } = recorder.state;
  const { maxMessages } = recorder.policy.agent.queue;
  const alone = othersAsking(recorder.state, message.id).length === 0;
  const chosen = alone ? mode || queueModeOf(recorder) : QueueMode.FOLLOWUP;
  const waiting = { messageId: message.id, parts, sender: message.sender, mode: chosen, tools, options };

  if (parts.length === 0 && !turn) {
    recordAdmissionAsPayer(recorder, message);
    startTurnWithoutText(recorder, message.id, waiting);
  } else if (batchedCallsAtCaller(turn).length > 0) {
    // The caller's response ended at the calls, and it has moved on. Their results will never come.
    recordAdmission(recorder, message, waiting);
    stopTurn(recorder, ABANDONED);
  } else if (!turn || chosen === QueueMode.INTERRUPT) {
    // Messages that were waiting share the new turn if they can, and else go first. Both keep their order.
    const shares = queue.every((earlier) => canShareTurn(earlier, waiting));
    recordAdmission(recorder, message, shares ? undefined : waiting);
    stopTurn(recorder, INTERRUPTED);
    if (shares) startTurn(recorder, [...queue, waiting]);
  } else if (queue.length < maxMessages) recordAdmission(recorder, message, waiting);
  else recorder.refuse(message.id, "queue_full", `${maxMessages} messages are already waiting. Try again later.`);
}
