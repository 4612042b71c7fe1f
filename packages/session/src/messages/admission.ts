import type { MessageAdmitted, Waiting } from "@turnpike/contracts/event";
import type { Inbound } from "@turnpike/contracts/inbound";
import type { SessionState } from "@turnpike/contracts/state";
import type { Recorder } from "../recorder.ts";
import { recordLabels } from "./labels.ts";

/** Records that a message is in the session. A message that is refused before this may be sent again with its key. */
export function recordAdmission(recorder: Recorder, message: Inbound, waiting?: Waiting): void {
  const { id, fingerprint, request, action } = message;
  recorder.record("messageAdmitted", { messageId: id, fingerprint, after: recorder.context.head, waiting, request });
  if (action?.$case === "say")
    recordLabels(recorder, action.value.labels, message.isConfined ? message.sender?.id : undefined);
}

/** The admission of a message, if it is among those that the session remembers. */
export function admissionOf({ recent }: SessionState, id: string): MessageAdmitted | undefined {
  return recent.findLast(({ messageId }) => messageId === id);
}
