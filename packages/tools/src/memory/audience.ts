import type { Config } from "@turnpike/config";
import type { ToolJob } from "@turnpike/contracts/work";
import type { Address } from "@turnpike/nats";
import { linkedIdentity, linkedSessionIdOf, sessionIdOf } from "@turnpike/routing";

/**
 * Identifies who may be told what an agent learns in a session: one person, one group, or one API session. The result
 * is the id of their main session with that agent, so threads share their parent chat's memories.
 */
export function audienceOf({ tenant, sessionId }: Address, job: ToolJob, identities: Config["identities"]): string {
  const { agent, conversation, sender } = job;
  // A thread on Discord can be private to some of its channel's members.
  if (!conversation?.threadId || conversation.channel === "discord") return sessionId;
  const person = sender && linkedIdentity(identities, conversation.channel, sender.id);
  if (person && conversation.peerKind === "direct") return linkedSessionIdOf(tenant, agent, person);
  return sessionIdOf(tenant, agent, { ...conversation, threadId: "" });
}
