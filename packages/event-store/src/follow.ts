import { isCorruptItem, retryDuringOutage, StreamReader } from "@turnpike/nats";
import type { Bus } from "./bus.ts";
import { LOG_STREAM, type StoredCommit } from "./log.ts";

/** However slow the reader is, only one batch waits in memory. */
const PULL = { batch: 64, waitMs: 5000 };

/** The commits of all a tenant's sessions after a sequence, in order, and then each new one until the signal aborts. */
export async function* followTenant(
  { nats, log }: Bus,
  tenant: string,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<StoredCommit> {
  const reader = new StreamReader(nats, LOG_STREAM, after, `tp.log.${tenant}.*`);
  while (!signal.aborted) {
    const messages = await retryDuringOutage(() => reader.next(PULL, signal), signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
      return [];
    });
    for (const message of messages) {
      const commit = await log.decode(message.subject, message).catch((error: unknown) => {
        // A commit whose blob is missing is skipped: its session was erased after the commit was fetched.
        if (!isCorruptItem(error)) throw error;
      });
      if (commit && !commit.ledger) yield { sequence: message.sequence, commit };
    }
  }
}
