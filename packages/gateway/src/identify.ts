import { randomUUID } from "node:crypto";
import { Conversation } from "@turnpike/contracts/conversation";
import type { SessionInfo } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import type { ModelExchange } from "@turnpike/http";
import { header } from "@turnpike/http";
import type { Address } from "@turnpike/nats";
import { checkSessionName, sessionIdOf } from "@turnpike/routing";
import { gatewaySessionOf } from "@turnpike/tasks";
import type { Hints } from "./clients.ts";
import { digestOf, type History } from "./history.ts";

export interface Identity {
  readonly address: Address;
  readonly info: SessionInfo;
  /** Whether the caller named the session. An unnamed session may hold unrelated conversations that begin alike. */
  readonly isNamed: boolean;
}

/**
 * Finds a request's session from `x-session-id`, from the client's own session id, or else from its first user message.
 */
export function identify({ request, caller }: ModelExchange, hints: Hints, history: History): Identity {
  if (caller.task) {
    const sessionId = gatewaySessionOf(caller.task.id);
    const conversation = Conversation.create({ channel: "task", peerKind: "direct", peerId: caller.task.id });
    return {
      address: { tenant: caller.tenant, sessionId },
      info: { agent: "", name: sessionId, conversation },
      isNamed: true,
    };
  }
  const given = header(request, "x-session-id") || hints.session;
  if (given) checkSessionName(given);
  const first = given === undefined && history.messages.find(({ role }) => role === Role.USER);
  const peerId = given ?? (first ? digestOf(first) : randomUUID());
  // A sub-agent runs beside its parent with a history of its own, so it has a session of its own.
  const threadId = hints.subAgent ?? "";
  const accountId = given ? "" : "unnamed";
  const conversation = { channel: "api", accountId, peerKind: "direct", peerId, threadId, guildId: "", teamId: "" };
  return {
    address: { tenant: caller.tenant, sessionId: sessionIdOf(caller.tenant, "", conversation) },
    info: { agent: "", name: threadId ? `${peerId}/${threadId}` : peerId, conversation },
    isNamed: Boolean(given),
  };
}
