import { hash } from "node:crypto";
import type { Config } from "@turnpike/config";
import type { SessionState } from "@turnpike/contracts/state";
import type { ToolJob } from "@turnpike/contracts/work";
import type { Address } from "@turnpike/nats";
import { linkedIdentity, linkedSessionIdOf, sessionIdOf } from "@turnpike/routing";
import { labelsOf } from "@turnpike/session";

/** What decides whose memories a turn may read. */
export type TurnOrigin = Pick<ToolJob, "agent" | "conversation" | "sender" | "labels">;

/**
 * Identifies who may be told what an agent learns in a turn: one user, one chat, or one session. New memories go to the
 * first audience. A user's session has a second, which holds what it saved before its user was named.
 */
export function audiencesOf(
  { tenant, sessionId }: Address,
  { agent, conversation, sender, labels }: TurnOrigin,
  identities: Config["identities"],
): [string, ...string[]] {
  if (isApiConversation(conversation) && labels?.user)
    return [userAudience(tenant, agent, labels.user, labels.privateTo), sessionId];
  // A thread on Discord can be private to some of its channel's members.
  if (!conversation?.threadId || conversation.channel === "discord") return [sessionId];
  // Any other thread shares the memories of its chat's main session.
  const person = sender && linkedIdentity(identities, conversation.channel, sender.id);
  if (person && conversation.peerKind === "direct") return [linkedSessionIdOf(tenant, agent, person)];
  return [sessionIdOf(tenant, agent, { ...conversation, threadId: "" })];
}

/** The audiences of a session's newest turn. */
export function audiencesOfSession(address: Address, state: SessionState, identities: Config["identities"]): string[] {
  const { agent = "", conversation } = state.info ?? {};
  const sender = state.context.findLast((node) => node.sender)?.sender;
  return audiencesOf(address, { agent, conversation, sender, labels: labelsOf(state) }, identities);
}

/** Only there does memory follow the user. A chat's answers are read by the chat, and a task's result may be too. */
export function isApiConversation(conversation: TurnOrigin["conversation"]): boolean {
  return (conversation?.channel ?? "api") === "api";
}

/** A digest, because a user's name can be any text, and a subject cannot be overwritten on disk. */
export function userAudience(tenant: string, agent: string, user: string, privateTo?: string): string {
  const key = privateTo ? [tenant, agent, user, privateTo] : [tenant, agent, user];
  return `user-${hash("sha256", JSON.stringify(key)).slice(0, 32)}`;
}
