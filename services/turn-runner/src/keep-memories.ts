import { type Agent, limitsOf } from "@turnpike/config";
import type { SessionState } from "@turnpike/contracts/state";
import type { Address } from "@turnpike/nats";
import { hasMemory, isApiConversation, setLatestSession, userAudience } from "@turnpike/tools";
import type { Runner } from "./runner.ts";

/**
 * When a user begins a turn, or is named, ties their memories to that session, so that they outlast the user's older
 * sessions. It does nothing without retention, and never throws.
 */
export async function keepMemories(
  { bus, config, logger }: Runner,
  address: Address,
  agent: Agent | undefined,
  before: SessionState,
  { info, labels, lastTurn }: SessionState,
): Promise<void> {
  if (!info || !labels?.user || (lastTurn === before.lastTurn && before.labels?.user)) return;
  if (!agent || !hasMemory(agent) || !isApiConversation(info.conversation)) return;
  if (!limitsOf(config(), address.tenant).retentionDays) return;
  const audience = userAudience(address.tenant, info.agent, labels.user, labels.privateTo);
  await setLatestSession(bus, address, audience).catch((err: unknown) =>
    logger.warn({ err, ...address }, "a user's memories could not be tied to their latest session"),
  );
}
