import type { Incoming } from "@turnpike/chat-adapters";
import type { ChatAccount } from "@turnpike/config";

/** What a message is to the agent. A stranger's is let in only if they have been paired. */
export type Access = "addressed" | "overheard" | "stranger" | "ignored";

/** These act on a turn that is already running, so they need no mention. */
const URGENT = /^\/(stop|approve|deny)(\s|$)/i;

/** Closed by default: a direct chat needs a listed sender, and a group needs to be listed and to mention the bot. */
export function accessOf({ allowFrom, pairing, groups }: ChatAccount, incoming: Incoming): Access {
  const { conversation, parentPeer, sender } = incoming;
  const lists = (people: readonly string[]) => people.includes(sender.id) || people.includes("*");
  if (conversation.peerKind === "direct") return lists(allowFrom) ? "addressed" : pairing ? "stranger" : "ignored";

  const finestFirst = [conversation.peerId, parentPeer?.id, conversation.guildId, "*"];
  const group = finestFirst.map((id) => (id ? groups.get(id) : undefined)).find(Boolean);
  if (!group || !lists(group.allowFrom)) return "ignored";
  const isAddressed = incoming.type === "press" || incoming.mentioned || URGENT.test(incoming.text);
  return isAddressed || !group.requireMention ? "addressed" : "overheard";
}
