import type { Failure } from "@turnpike/contracts/attempt";
import { Status } from "@turnpike/contracts/event";
import type { Recorder } from "../recorder.ts";
import { stopTurn } from "../turn/finalize.ts";

export function stop(recorder: Recorder, messageId: string, graceful: boolean): void {
  const { turn, sideQuestions } = recorder.state;
  if (graceful && turn) {
    if (!turn.closing) recorder.record("closingRequested", { reason: "stop" });
    recorder.reply(messageId, "Stopping after one closing answer.");
  } else if (turn || sideQuestions.length > 0) {
    stopEverything(recorder, { code: "stopped", message: "The turn was stopped." });
    recorder.reply(messageId, "Stopped.");
  } else recorder.reply(messageId, "Nothing is running.");
}

/** Ends the running turn, the waiting messages and the side questions. */
export function stopEverything(recorder: Recorder, cause: Failure): void {
  stopTurn(recorder, cause);
  const { queue, sideQuestions } = recorder.state;
  for (const { messageId } of [...queue, ...sideQuestions]) recorder.decline(messageId, Status.STOPPED, cause);
}
