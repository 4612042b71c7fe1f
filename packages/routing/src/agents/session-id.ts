import { hash } from "node:crypto";
import type { Conversation } from "@turnpike/contracts/conversation";

export const DEFAULT_ACCOUNT = "default";

/**
 * Every tenant, agent, channel, account, chat and thread has its own session. So does every caller that reaches only its
 * own sessions, whose name is `privateTo`.
 */
export function sessionIdOf(tenant: string, agent: string, conversation: Conversation, privateTo?: string): string {
  const { channel, accountId, peerKind, peerId, threadId } = conversation;
  const key = ["chat", tenant, agent, channel, accountId || DEFAULT_ACCOUNT, peerKind, peerId, threadId];
  if (privateTo !== undefined) key.push(privateTo);
  return digest(key);
}

/** The id of the session that a linked person's direct chats share. It cannot collide with any chat's session id. */
export function linkedSessionIdOf(tenant: string, agent: string, identity: string): string {
  return digest(["identity", tenant, agent, identity]);
}

/** Hashes the fields as JSON, so that their boundaries are unambiguous whatever characters they hold. */
function digest(key: readonly string[]): string {
  return hash("sha256", JSON.stringify(key)).slice(0, 32);
}
