import { hash, randomUUID } from "node:crypto";
import { unknownName } from "@turnpike/config";
import { Conversation } from "@turnpike/contracts/conversation";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { SessionInfo } from "@turnpike/contracts/event";
import { RouteRequest } from "@turnpike/contracts/route";
import { sessionInfo, sessionKind } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { checkSessionName, route } from "@turnpike/routing";
import type { ApiCall, ServiceContext } from "@turnpike/service-kit";
import { invalid } from "@turnpike/service-kit";
import { allowedNames, type Caller, mayUse, requireRole, requireUse } from "@turnpike/tenancy";
import { type NamedSession, orEarlierSession, sessionFor, unknownSession } from "./ownership.ts";

/** The session that a message goes to. */
export interface Destination {
  readonly address: Address;
  /** The details with which to create the session. They are omitted if it is known to exist. */
  readonly session?: SessionInfo;
}

/**
 * Returns the session of an API caller's conversation with an agent. If no agent is named, the bindings choose one of the
 * config file's. With `draft`, it is a session with the draft of the tenant's own agent.
 */
export function namedSession(
  { agents, bus, config }: ServiceContext,
  caller: Caller,
  namedAgent: string,
  givenName: string,
  idempotencyKey = "",
  draft = false,
): NamedSession | Promise<NamedSession> {
  const { tenant } = caller;
  checkSessionName(givenName);
  // An unnamed session is named after the idempotency key, so that a repeated message reaches the same session.
  const name = givenName || (idempotencyKey ? hash("sha256", idempotencyKey, "hex").slice(0, 32) : randomUUID());
  const conversation = Conversation.create({ channel: "api", peerKind: "direct", peerId: name });
  const agent = namedAgent || route(config(), RouteRequest.create({ tenant, conversation })).agent;
  requireUse(config(), caller, "agents", agent);
  const sessionWith = (own: boolean) => {
    const to = sessionFor(caller, { agent, name, conversation, ownAgent: own || undefined, draft: draft || undefined });
    return givenName ? orEarlierSession(bus, caller, to) : to;
  };

  if (draft) {
    requireRole(caller, "admin");
    return agents.catchUp().then(async () => {
      // Once the draft is published, its session goes on with the active version.
      if (!agents.find(tenant, agent)?.own) await agents.resolve(tenant, agent, "draft");
      return sessionWith(true);
    });
  }
  const known = namedAgent ? agents.find(tenant, agent) : { own: false };
  if (known) return sessionWith(known.own);
  // Another replica may have published the agent a moment ago.
  return agents.catchUp().then(async () => {
    const found = agents.find(tenant, agent);
    if (found) return sessionWith(found.own);
    // This throws an error that says whether the agent is only a draft or is retired.
    if (agents.isOwn(tenant, agent)) await agents.resolve(tenant, agent);
    const usable = agents.list(tenant).flatMap(({ id }) => (mayUse(config(), caller, "agents", id) ? id : []));
    throw new TurnpikeError("not_found", "unknown_agent", unknownName("agent", agent, usable));
  });
}

/** Makes an idempotency key that names a session unique to its API key and end user, so that no two of them share one. */
export function keyOfCaller({ key }: ApiCall["caller"], user: string, idempotencyKey: string): string {
  return idempotencyKey && JSON.stringify([key, user, idempotencyKey]);
}

/** Finds a hosted session by its id. It does not check whose the session is: `requireOwnSession` does. */
export async function existingSession(
  { bus }: ServiceContext,
  tenant: string,
  sessionId: string,
): Promise<Destination> {
  const address = { tenant, sessionId };
  const kind = await sessionKind(bus, address);
  if (!kind) throw unknownSession(sessionId);
  if (kind === "gateway") throw invalid(`Session ${sessionId} is a gateway session: its caller owns the history.`);
  return { address };
}

/** Throws unless the caller may use an existing session's agent. It reads nothing for a caller that may use any. */
export async function requireAgentOf({ bus, config }: ServiceContext, caller: Caller, address: Address): Promise<void> {
  if (!allowedNames(config(), caller, "agents")) return;
  const info = await sessionInfo(bus, address);
  if (!info) throw unknownSession(address.sessionId);
  requireUse(config(), caller, "agents", info.agent);
}
