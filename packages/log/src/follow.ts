import type { Bus } from "./bus.ts";
import { LOG_STREAM, type StoredCommit } from "./log.ts";
import { isDamage } from "./queue.ts";

/** One batch is all that waits in memory for a slow reader. */
const BATCH = { max_messages: 64, expires: 5000 };

/** The commits of all a tenant's sessions after a sequence, in order, and then each new one until the signal aborts. */
export async function* followTenant(
  { nats, log }: Bus,
  tenant: string,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<StoredCommit> {
  const consumer = await nats.client.consumers.get(LOG_STREAM, {
    filter_subjects: [`tp.log.${tenant}.*`],
    opt_start_seq: after + 1,
    inactive_threshold: 30_000,
  });
  while (!signal.aborted) {
    const batch = await consumer.fetch(BATCH);
    const stop = () => batch.stop();
    signal.addEventListener("abort", stop);
    try {
      for await (const message of batch) {
        const commit = await log.decode(message.subject, message).catch((error: unknown) => {
          // Its session has been erased since it was fetched.
          if (!isDamage(error)) throw error;
        });
        if (commit) yield { sequence: message.seq, commit };
      }
    } finally {
      signal.removeEventListener("abort", stop);
      stop();
    }
  }
}
