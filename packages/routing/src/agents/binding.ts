import type { Conversation } from "@turnpike/contracts/conversation";
import type { Peer } from "@turnpike/contracts/route";
import { DEFAULT_ACCOUNT } from "./session-id.ts";

/** Every field that is given must agree with the message. */
export interface BindingMatch {
  readonly channel: string;
  /** If omitted, the binding matches only the default account. */
  readonly accountId?: string;
  readonly peer?: Peer;
  readonly guildId?: string;
  /** The sender must have at least one of these roles. */
  readonly roles?: readonly string[];
  readonly teamId?: string;
}

export interface Binding {
  readonly agentId: string;
  readonly match: BindingMatch;
}

/** Where a message comes from, as bindings see it. */
export interface MessageOrigin extends Conversation {
  /** The platform's id of the person in a direct chat, which need not be the chat's id. Otherwise empty. */
  readonly personId: string;
  readonly roleIds: readonly string[];
  readonly parentPeer: Peer | undefined;
}

export const ANY = "*";

/** The tiers of a binding, from the most specific to the broadest, each with a description of what it matches. */
export const TIERS = {
  peer: "this chat",
  parent_peer: "the chat that holds this thread",
  any_peer: "every chat of this kind",
  guild_role: "the guild and one of the sender's roles",
  guild: "the guild",
  team: "the team",
  account: "the account",
  channel: "every account of the channel",
} as const;

export type Tier = keyof typeof TIERS;

const ORDER = Object.keys(TIERS);

export function isFiner(tier: Tier, than: Tier): boolean {
  return ORDER.indexOf(tier) < ORDER.indexOf(than);
}

/** A binding's tier when it matches the chat itself rather than its parent. */
export function tierOf({ peer, roles, guildId, teamId, accountId }: BindingMatch): Tier {
  if (peer) return peer.id === ANY ? "any_peer" : "peer";
  if (roles) return "guild_role";
  if (guildId) return "guild";
  if (teamId) return "team";
  return accountId === ANY ? "channel" : "account";
}

/** Platforms disagree on what is a group and what a channel, so bindings treat the two alike. */
export function sameKind(one: string, other: string): boolean {
  return (one === "direct") === (other === "direct");
}

/** Tests a binding of the message's channel. Returns the tier at which it matches, or its first unmet condition. */
export function judge(match: BindingMatch, origin: MessageOrigin): { tier: Tier } | { needs: string } {
  const { accountId = DEFAULT_ACCOUNT, peer, guildId, roles, teamId } = match;
  if (accountId !== ANY && accountId !== (origin.accountId || DEFAULT_ACCOUNT)) {
    return { needs: match.accountId ? `the account ${accountId}` : 'the default account, or accountId: "*"' };
  }
  if (guildId && guildId !== origin.guildId) return { needs: `the guild ${guildId}` };
  if (teamId && teamId !== origin.teamId) return { needs: `the team ${teamId}` };
  if (roles?.every((role) => !origin.roleIds.includes(role))) return { needs: `the role ${roles.join(" or ")}` };
  if (!peer || (sameKind(peer.kind, origin.peerKind) && [ANY, origin.peerId, origin.personId].includes(peer.id))) {
    return { tier: tierOf(match) };
  }
  const { parentPeer } = origin;
  if (parentPeer?.id === peer.id && sameKind(peer.kind, parentPeer.kind)) return { tier: "parent_peer" };
  return { needs: peer.id === ANY ? `a ${peer.kind} chat` : `the ${peer.kind} chat ${peer.id}` };
}
