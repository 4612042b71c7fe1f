import { randomUUID } from "node:crypto";
import { Conversation } from "@turnpike/contracts/conversation";
import type { SessionInfo } from "@turnpike/contracts/event";
import { type Bus, ownerOf } from "@turnpike/event-store";
import { orEarlierSession, sessionFor } from "@turnpike/hosted-sessions";
import type { ModelExchange } from "@turnpike/http";
import { header } from "@turnpike/http";
import type { Address } from "@turnpike/nats";
import { checkSessionName } from "@turnpike/routing";
import { gatewaySessionOf } from "@turnpike/tasks";
import type { Caller } from "@turnpike/tenancy";
import type { WriteBacklog } from "./backlog.ts";
import type { Hints } from "./clients.ts";

export interface Identity {
  readonly address: Address;
  readonly session: SessionInfo;
}

/**
 * Finds a request's session from its task, from `x-session-id`, or from the client's own session id. Returns undefined
 * if the request has none of these, in which case its history has to say which session it belongs to.
 */
export function identify(
  { bus, backlog }: { readonly bus: Bus; readonly backlog: WriteBacklog },
  { request, caller }: ModelExchange,
  hints: Hints,
): Identity | Promise<Identity> | undefined {
  if (caller.task) return taskIdentity(bus, caller.tenant, caller.task.id);
  const given = header(request, "x-session-id") || hints.session;
  if (given === undefined) return undefined;
  if (given === null) return unnamedIdentity(caller, randomUUID());
  checkSessionName(given);
  // A sub-agent runs beside its parent with a history of its own, so it has a session of its own.
  const own = sessionFor(caller, namingOf("", given, hints.subAgent ?? ""));
  const found = orEarlierSession(bus, caller, own);
  return found instanceof Promise ? unlessUnreachable(backlog, found, own) : found;
}

/** The session that has a name which Turnpike chose. No `x-session-id` can reach it. */
export function unnamedIdentity(caller: Caller, name: string): Identity {
  return sessionFor(caller, namingOf("unnamed", name, ""));
}

/** The request goes on in the caller's private session if NATS does not answer. */
async function unlessUnreachable(backlog: WriteBacklog, reading: Promise<Identity>, own: Identity): Promise<Identity> {
  let found = own;
  await backlog.waitForRead(reading.then((session) => (found = session)));
  return found;
}

async function taskIdentity(bus: Bus, tenant: string, taskId: string): Promise<Identity> {
  const sessionId = gatewaySessionOf(taskId);
  const conversation = Conversation.create({ channel: "task", peerKind: "direct", peerId: taskId });
  const owner = await ownerOf(bus, { tenant, sessionId: taskId });
  return { address: { tenant, sessionId }, session: { agent: "", name: sessionId, conversation, owner } };
}

function namingOf(accountId: string, peerId: string, threadId: string) {
  const conversation = { channel: "api", accountId, peerKind: "direct", peerId, threadId, guildId: "", teamId: "" };
  return { agent: "", name: threadId ? `${peerId}/${threadId}` : peerId, conversation };
}
