import { ANY, type BindingMatch, sameKind, tierOf } from "./binding.ts";
import { type AgentChats, CHATS, type RoutingTable } from "./route.ts";
import { DEFAULT_ACCOUNT } from "./session-id.ts";

/** The accounts of each chat platform that is set up. */
export type AccountsByPlatform = Readonly<Record<string, readonly string[]>>;

/**
 * One line for each binding, and each of an agent's `channels`, that can never match. With `accounts`, that includes
 * those of a channel or an account that is not set up.
 */
export function unreachableRoutes(table: RoutingTable, accounts?: AccountsByPlatform): string[] {
  const ofBindings = table.bindings.flatMap(({ match }, index) => {
    const winner = table.bindings.findIndex((other, at) => at < index && shadows(other.match, match));
    const message =
      impossibility(match) ??
      (winner >= 0 ? `bindings[${winner}] comes first and matches everything that it does` : undefined) ??
      (accounts && absence(match, accounts));
    return message ? `bindings[${index}] can never match: ${message}` : [];
  });
  const agents = Object.entries(table.agents);
  const ofAgents = agents.flatMap(([id, reach], index) =>
    reach.channels.flatMap((channel, at) => {
      const message =
        rivalry(agents.slice(0, index), channel, reach) ?? (accounts && absence({ channel, accountId: ANY }, accounts));
      return message ? `agents.${id}.channels[${at}] can never match: ${message}` : [];
    }),
  );
  return [...ofBindings, ...ofAgents];
}

function impossibility({ channel, accountId, peer, guildId, roles, teamId }: BindingMatch): string | undefined {
  if (channel === ANY) return 'a binding names one channel, and "*" is none';
  if ([guildId, teamId, ...(roles ?? [])].includes(ANY))
    return '"*" stands for any value only in accountId and peer.id';
  if (peer?.kind === "direct" && (guildId || roles)) return "a direct chat is in no guild";
  if (["api", "telegram", "slack"].includes(channel) && (guildId || roles)) return `${channel} has no guilds or roles`;
  if (["api", "telegram", "discord"].includes(channel) && teamId) return `${channel} has no teams`;
  if (channel !== "api") return undefined;
  if (peer && peer.kind !== "direct") return "every API session is a direct chat";
  return [undefined, ANY, DEFAULT_ACCOUNT].includes(accountId) ? undefined : "the API has only the default account";
}

/** Whether an earlier binding wins every message that a later one matches. */
function shadows(earlier: BindingMatch, later: BindingMatch): boolean {
  const account = ({ accountId = DEFAULT_ACCOUNT }: BindingMatch) => accountId;
  const { peer, roles } = earlier;
  return (
    earlier.channel === later.channel &&
    tierOf(earlier) === tierOf(later) &&
    [ANY, account(later)].includes(account(earlier)) &&
    [undefined, later.guildId].includes(earlier.guildId) &&
    [undefined, later.teamId].includes(earlier.teamId) &&
    (!peer || (peer.id === later.peer?.id && sameKind(peer.kind, later.peer.kind))) &&
    (!roles || (later.roles?.every((role) => roles.includes(role)) ?? false))
  );
}

function absence(
  { channel, accountId = DEFAULT_ACCOUNT }: BindingMatch,
  accounts: AccountsByPlatform,
): string | undefined {
  if (channel === "api") return undefined;
  const known = Object.hasOwn(accounts, channel) ? accounts[channel] : undefined;
  if (!known) return `the channel ${channel} is not set up`;
  if (accountId === ANY || known.includes(accountId)) return undefined;
  return `${channel} has no account "${accountId}"; set accountId to ${known.map((id) => `"${id}"`).join(", ")} or "*"`;
}

function rivalry(earlier: readonly [string, AgentChats][], channel: string, { scope }: AgentChats): string | undefined {
  const [rival] = earlier.find(([, other]) => other.scope === scope && other.channels.includes(channel)) ?? [];
  return rival && `agent "${rival}" comes first and also takes ${CHATS[scope]} on ${channel}`;
}
