import type { Event } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import { textOf } from "@turnpike/contracts/parts";
import { ChatState } from "@turnpike/contracts/reply";
import type { SessionState } from "@turnpike/contracts/state";

const NO_CHAT = ChatState.create();

/** Applies an event to the chat state. That state stays undefined in a session that has had no chat message. */
export function evolveChat(state: SessionState, { kind }: Event): ChatState | undefined {
  const { chat = NO_CHAT } = state;
  switch (kind?.$case) {
    case "chatAsked":
      return { ...chat, askers: [...chat.askers, kind.value], latest: kind.value.place };
    case "messageEnded":
      return withoutAskers(state, [kind.value.messageId]);
    case "turnFinished":
      return withoutAskers(state, state.turn?.messageIds ?? []);

    case "messageOverheard": {
      const earlier = chat.overheard.filter(({ messageId }) => messageId !== kind.value.messageId);
      return { ...chat, overheard: [...earlier.slice(earlier.length - kind.value.kept), kind.value] };
    }
    case "nodeAdded":
      return kind.value.message?.role === Role.USER ? withoutOverheard(state) : state.chat;
    case "branchActivated":
      return kind.value.branch ? state.chat : withoutOverheard(state);

    case "replyQueued": {
      const { number, nodeId, text } = kind.value;
      const node = state.context.findLast(({ id }) => id === nodeId);
      const reply = { ...kind.value, text: text || textOf(node?.message?.parts) };
      return { ...chat, lastReply: number, replies: [...chat.replies, reply] };
    }
    case "replyEnded":
      return { ...chat, replies: chat.replies.filter(({ number }) => number !== kind.value.number) };
    case "sessionErased":
      // Keep the reply counter, or a new reply could be mistaken for one that was already delivered.
      return kind.value.lastReply > 0 ? { ...NO_CHAT, lastReply: kind.value.lastReply } : undefined;
    default:
      return state.chat;
  }
}

function withoutAskers({ chat }: SessionState, messageIds: readonly string[]): ChatState | undefined {
  return chat && { ...chat, askers: chat.askers.filter(({ messageId }) => !messageIds.includes(messageId)) };
}

function withoutOverheard({ chat }: SessionState): ChatState | undefined {
  return chat?.overheard.length ? { ...chat, overheard: [] } : chat;
}
