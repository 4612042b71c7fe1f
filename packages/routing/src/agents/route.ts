import { Conversation } from "@turnpike/contracts/conversation";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Route, RouteRequest } from "@turnpike/contracts/route";
import { type Binding, isFiner, judge, type MessageOrigin, TIERS, type Tier } from "./binding.ts";
import { linkedSessionIdOf, sessionIdOf } from "./session-id.ts";

/** An agent's own settings for which chats it handles. */
export interface AgentChats {
  readonly default: boolean;
  readonly channels: readonly string[];
  readonly scope: "dm" | "group" | "all";
}

/** The part of the config that routing reads. */
export interface RoutingTable {
  readonly agents: Readonly<Record<string, AgentChats>>;
  readonly bindings: readonly Binding[];
  readonly identities: Readonly<Record<string, readonly string[]>>;
}

type Choice = Pick<Route, "agent" | "tier" | "reason">;

/** Chooses the agent and session for a message. Throws `no_agent` if no binding, agent setting or default applies. */
export function route(table: RoutingTable, request: RouteRequest): Route {
  const origin = originOf(request);
  const choice = byBinding(table, origin) ?? byReach(table, origin) ?? byDefault(table, origin);
  const identity = identityOf(table, origin);
  const sessionId = identity
    ? linkedSessionIdOf(request.tenant, choice.agent, identity)
    : sessionIdOf(request.tenant, choice.agent, origin);
  return { ...choice, sessionId, identity, passedOver: [] };
}

/** Like `route`, but also explains why each other binding of the channel was not chosen. */
export function explainRoute(table: RoutingTable, request: RouteRequest): Route {
  const origin = originOf(request);
  const winner = finestBinding(table, origin);
  const passedOver = table.bindings.flatMap(({ agentId, match }, index) => {
    if (match.channel !== origin.channel || index === winner?.index) return [];
    const verdict = judge(match, origin);
    if ("needs" in verdict) return `bindings[${index}] (${agentId}) needs ${verdict.needs}.`;
    const loss = verdict.tier === winner?.tier ? "comes first" : "is finer";
    return `bindings[${index}] (${agentId}) matches ${TIERS[verdict.tier]}, but bindings[${winner?.index}] ${loss}.`;
  });
  try {
    return { ...route(table, request), passedOver };
  } catch (error) {
    if (!(error instanceof TurnpikeError)) throw error;
    throw new TurnpikeError(error.kind, error.code, [error.message, ...passedOver].join("\n  "), { cause: error });
  }
}

function originOf({ conversation = Conversation.create(), sender, parentPeer }: RouteRequest): MessageOrigin {
  // An API sender is a key, which many people may share.
  const isPerson = conversation.peerKind === "direct" && conversation.channel !== "api";
  const personId = isPerson ? sender?.id || conversation.peerId : "";
  return { ...conversation, personId, roleIds: sender?.roleIds ?? [], parentPeer };
}

function finestBinding({ bindings }: RoutingTable, origin: MessageOrigin) {
  let finest: { index: number; agent: string; tier: Tier } | undefined;
  for (const [index, { agentId, match }] of bindings.entries()) {
    if (match.channel !== origin.channel) continue;
    const verdict = judge(match, origin);
    if ("tier" in verdict && (!finest || isFiner(verdict.tier, finest.tier))) {
      finest = { index, agent: agentId, tier: verdict.tier };
    }
  }
  return finest;
}

function byBinding(table: RoutingTable, origin: MessageOrigin): Choice | undefined {
  const finest = finestBinding(table, origin);
  if (!finest) return undefined;
  const { index, agent, tier } = finest;
  return { agent, tier, reason: `bindings[${index}] matches ${TIERS[tier]}.` };
}

/**
 * Chooses an agent by its own `channels` and `scope`. Naming the platform outranks naming the chat type, and the first
 * agent wins a tie.
 */
function byReach({ agents }: RoutingTable, origin: MessageOrigin): Choice | undefined {
  let best: { agent: string; reach: AgentChats; rank: number } | undefined;
  for (const [agent, reach] of Object.entries(agents)) {
    const rank = (reach.channels.length > 0 ? 2 : 0) + (reach.scope === "all" ? 0 : 1);
    if (rank > (best?.rank ?? 0) && covers(reach, origin)) best = { agent, reach, rank };
  }
  if (!best) return undefined;
  const { agent, reach } = best;
  const where = reach.channels.length > 0 ? origin.channel : "every channel";
  return { agent, tier: "agent", reason: `Agent "${agent}" takes ${CHATS[reach.scope]} on ${where}.` };
}

export const CHATS = { dm: "direct chats", group: "group chats", all: "all chats" } as const;

function scopeOf({ peerKind }: MessageOrigin): "dm" | "group" {
  return peerKind === "direct" ? "dm" : "group";
}

function covers({ channels, scope }: AgentChats, origin: MessageOrigin): boolean {
  return (channels.length === 0 || channels.includes(origin.channel)) && ["all", scopeOf(origin)].includes(scope);
}

function byDefault({ agents }: RoutingTable, origin: MessageOrigin): Choice {
  const entries = Object.entries(agents);
  const [flagged] = entries.find(([, reach]) => reach.default) ?? [];
  if (flagged)
    return { agent: flagged, tier: "default", reason: `Nothing else matches, and "${flagged}" is the default.` };
  const [only] = entries;
  // An agent that is limited to direct chats must not answer in a group just because it is the only agent.
  if (only && entries.length === 1 && (origin.channel === "api" || covers(only[1], origin))) {
    return { agent: only[0], tier: "default", reason: `"${only[0]}" is the only agent.` };
  }
  const names = Object.keys(agents).join(", ");
  const message = !only
    ? 'No agent is configured. Add one under "agents".'
    : origin.channel === "api"
      ? `The message names no agent. Name one of ${names}, or give one "default: true".`
      : `No agent takes ${CHATS[scopeOf(origin)]} like this one on ${origin.channel}. ` +
        `Add a binding, widen an agent's "channels" and "scope", or give one "default: true".`;
  throw new TurnpikeError("invalid", "no_agent", message);
}

/**
 * The linked identity whose session the message belongs to, or "". Groups and threads always have their own sessions,
 * even a thread in a direct chat.
 */
function identityOf({ identities }: RoutingTable, { channel, personId, threadId }: MessageOrigin): string {
  return personId && !threadId ? linkedIdentity(identities, channel, personId) : "";
}

/** The name of the identity that a platform's user is linked to, or "" if there is none. */
export function linkedIdentity(identities: RoutingTable["identities"], channel: string, userId: string): string {
  const link = `${channel}:${userId}`;
  return Object.keys(identities).find((person) => identities[person]?.includes(link)) ?? "";
}
