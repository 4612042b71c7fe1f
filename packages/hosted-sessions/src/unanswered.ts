import type { IndexedSession } from "@turnpike/contracts/request";
import type { Bus } from "@turnpike/event-store";

/**
 * Yields the sessions that were started by requests with this digest, and whose callers may have left
 * unanswered. Each ingress process lists such sessions in the history index before it stores their first messages. A
 * process that is alive says which of its callers have left, and the list of one that is gone is used up.
 */
export async function* unansweredSessions(bus: Bus, tenant: string, digest: string): AsyncGenerator<IndexedSession> {
  const { histories, callers } = bus;
  for (const owner of await histories.ownersOf({ tenant, digest })) {
    let response = await callers.handOver(owner, digest);
    for (; response?.session; response = await callers.handOver(owner, digest)) {
      if (await mayBeUnanswered(bus, tenant, response.session, false)) yield response.session;
    }
    if (response) continue;
    const key = { tenant, digest, owner };
    for (let session = await histories.take(key); session; session = await histories.take(key)) {
      if (await mayBeUnanswered(bus, tenant, session, true)) yield session;
    }
  }
}

/** Spares a session the refusal of a retry, if it does not exist or its log shows that its caller got the answer. */
async function mayBeUnanswered(
  { inbox, log }: Bus,
  tenant: string,
  { sessionId }: IndexedSession,
  isOwnerGone: boolean,
): Promise<boolean> {
  const address = { tenant, sessionId };
  // Checking the inbox before the log cannot miss a message that is committed in between.
  if (await inbox.peek(address, 0)) return true;
  const kinds = (await log.latest(address))?.events.map(({ kind }) => kind?.$case);
  if (!kinds) return false;
  return !isOwnerGone || !kinds.includes("turnFinished") || kinds.includes("callerLeft");
}
