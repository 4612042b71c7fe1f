import type { MessageAdmitted, Waiting } from "@turnpike/contracts/event";
import type { Inbound } from "@turnpike/contracts/inbound";
import { callerOf } from "@turnpike/contracts/origin";
import type { SessionState } from "@turnpike/contracts/state";
import type { Recorder } from "../recorder.ts";
import { recordLabels } from "./labels.ts";

/** Records that a message is in the session. A message that is refused before this may be sent again with its key. */
export function recordAdmission(recorder: Recorder, message: Inbound, waiting?: Waiting): void {
  admit(recorder, message, { waiting });
}

/**
 * Like `recordAdmission`, for a message that may cause model calls without becoming a node. Its sender pays for them.
 * Otherwise whoever sent the branch's newest message would, and an import can name anybody as that.
 */
export function recordAdmissionAsPayer(recorder: Recorder, message: Inbound): void {
  const { info, payer } = recorder.state;
  const key = message.sender && callerOf(message.sender, info).key;
  admit(recorder, message, { waiting: undefined, ...(key !== undefined && key !== payer && { payer: key }) });
}

function admit(recorder: Recorder, message: Inbound, more: Pick<MessageAdmitted, "waiting" | "payer">): void {
  const { id, fingerprint, request, action } = message;
  recorder.record("messageAdmitted", { messageId: id, fingerprint, after: recorder.context.head, ...more, request });
  if (action?.$case === "say")
    recordLabels(recorder, action.value.labels, message.isConfined ? message.sender?.id : undefined);
}

/** The admission of a message, if it is among those that the session remembers. */
export function admissionOf({ recent }: SessionState, id: string): MessageAdmitted | undefined {
  return recent.findLast(({ messageId }) => messageId === id);
}
