import type { Incoming } from "@turnpike/chat-adapters";
import type { ChatAccount } from "@turnpike/config";

/** How an incoming message is treated. A message from a stranger is accepted only if its sender has been paired. */
export type Access = "addressed" | "overheard" | "stranger" | "ignored";

/** These commands act on a turn that is already running, so they work without mentioning the bot. */
const URGENT = /^\/(stop|approve|deny)(\s|$)/i;

/**
 * Access is denied by default. In a direct chat the sender must be listed in the config. A group must be listed too,
 * and by default a message there must mention the bot.
 */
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
