import type { StoredMessage } from "./batching-client.ts";
import { walk } from "./scan.ts";
import { hasCode, type Nats } from "./streams.ts";

const NOT_DELETED = [10043, 10057];

/** A way to delete the messages of some subjects. It returns how many there were. */
export type Removal = (nats: Nats, stream: string, subjects: string, options?: { upTo?: number }) => Promise<number>;

/** One request, however many messages. Their bytes stay on disk until NATS compacts or drops their block. */
export const purge: Removal = async (nats, stream, filter, { upTo } = {}) =>
  (await nats.manager.streams.purge(stream, upTo === undefined ? { filter } : { filter, seq: upTo + 1 })).purged;

/**
 * Deletes the chosen messages of some subjects, and returns how many. NATS 2.10 overwrites each in place. NATS 2.15
 * writes the message's whole block of up to 8 MB again, and there is no cheaper way: that block keeps the bytes of
 * messages that were only purged, and NATS compacts a block only once more than half of it has been deleted.
 */
export async function shred(
  nats: Nats,
  stream: string,
  subjects: string,
  { upTo = Infinity, only = () => true }: { upTo?: number; only?: (message: StoredMessage) => boolean } = {},
): Promise<number> {
  let count = 0;
  for await (const message of walk(nats, stream, subjects, upTo)) {
    if (!only(message)) continue;
    await nats.manager.streams.deleteMessage(stream, message.sequence, true).catch(async (error: unknown) => {
      // It may have been acked meanwhile, or shredded by another replica.
      if (!hasCode(error, ...NOT_DELETED) || (await nats.batching.read(stream, { seq: message.sequence }))) throw error;
    });
    count++;
  }
  return count;
}
