// Which sessions a caller reaches, by name and by id.

import type { Conversation } from "@turnpike/contracts/conversation";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { SessionInfo } from "@turnpike/contracts/event";
import { fullName } from "@turnpike/contracts/owned-name";
import { type Bus, isKnownPrivate, keepsSharedSession, ownerOf } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { sessionIdOf } from "@turnpike/routing";
import { type Caller, confinedTo } from "@turnpike/tenancy";

/** A session's address, and what it is created with if it does not exist yet. */
export interface NamedSession {
  readonly address: Address;
  readonly session: SessionInfo & { readonly conversation: Conversation };
}

type Naming = Pick<NamedSession["session"], "agent" | "name" | "conversation" | "ownAgent" | "draft">;

/** The session of a name. A caller that reaches only its own sessions has its own names, and the others share theirs. */
export function sessionFor(
  caller: Caller,
  { agent, name, conversation, ownAgent, draft }: Naming,
  isPrivate = confinedTo(caller) !== undefined,
): NamedSession {
  const { tenant, key } = caller;
  // The tenant's agent, its draft and the config file's agent of the same id never share a session.
  const whom = ownAgent ? `${fullName(tenant, agent)}${draft ? " draft" : ""}` : agent;
  return {
    address: { tenant, sessionId: sessionIdOf(tenant, whom, conversation, isPrivate ? key : undefined) },
    session: { agent, name, conversation, owner: key, isPrivate: isPrivate || undefined, ownAgent, draft },
  };
}

/**
 * For a private session whose name the caller chose: the shared one of that name instead, if the caller began that. A
 * replica reads this once for each private session, and otherwise answers at once.
 */
export function orEarlierSession(bus: Bus, caller: Caller, own: NamedSession): NamedSession | Promise<NamedSession> {
  if (!own.session.isPrivate || isKnownPrivate(own.address)) return own;
  const shared = sessionFor(caller, own.session, false);
  return keepsSharedSession(bus, caller.key, shared.address, own.address).then((keeps) => (keeps ? shared : own));
}

/** Whether the caller may read the session. For a caller that reaches all sessions, this does not say that it exists. */
export async function reachesSession(bus: Bus, caller: Caller, sessionId: string): Promise<boolean> {
  const name = confinedTo(caller);
  return name === undefined || (await ownerOf(bus, { tenant: caller.tenant, sessionId })) === name;
}

/** Another caller's session gets the same error as one that does not exist. */
export async function requireOwnSession(bus: Bus, caller: Caller, sessionId: string): Promise<void> {
  if (!(await reachesSession(bus, caller, sessionId))) throw unknownSession(sessionId);
}

export function unknownSession(sessionId: string): TurnpikeError {
  return new TurnpikeError("not_found", "unknown_session", `There is no session ${sessionId}.`);
}
