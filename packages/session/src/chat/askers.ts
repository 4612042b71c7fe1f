import type { Inbound } from "@turnpike/contracts/inbound";
import type { Asker, Place } from "@turnpike/contracts/reply";
import type { SessionState } from "@turnpike/contracts/state";
import type { Recorder } from "../recorder.ts";

/** Remembers where a message's outcome has to be told, if it came from a chat. */
export function noteAsker(recorder: Recorder, { id, sender, place }: Inbound): void {
  if (place) recorder.record("chatAsked", { messageId: id, senderId: sender?.id ?? "", place });
}

/**
 * The open messages of other people, or from other chats. A chat message must not steer, join or end their turns:
 * it would act with their rights, and its answer would go to their place.
 */
export function othersAsking({ chat }: SessionState, messageId: string): string[] {
  const own = chat?.askers.find((asker) => asker.messageId === messageId);
  if (!chat || !own) return [];
  return chat.askers.filter((other) => voiceOf(other) !== voiceOf(own)).map(({ messageId }) => messageId);
}

function voiceOf({ senderId, place }: Asker): string {
  return `${senderId} ${chatOf(place)}`;
}

/** The same for every place in one chat or thread. */
export function chatOf(place: Place | undefined): string {
  const { channel, accountId, peerId, threadId } = place?.conversation ?? {};
  return JSON.stringify([channel, accountId, peerId, threadId]);
}
