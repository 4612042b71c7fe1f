import type { StoredMessage } from "./batching-client.ts";
import { retryDuringOutage } from "./outage.ts";
import { type ReaderOptions, StreamReader } from "./stream-reader.ts";
import type { Nats } from "./streams.ts";

const PULL = { batch: 128, waitMs: 1000 };

/** A stream's messages after one sequence and up to another, in order. Only one pull waits in memory. */
export async function* scan(
  nats: Nats,
  stream: string,
  after: number,
  upTo: number,
  options?: ReaderOptions,
): AsyncGenerator<StoredMessage> {
  using reader = new StreamReader(nats, stream, after, options);
  const hasMore = async () => ((await reader.nextSequence()) ?? Infinity) <= upTo;
  for (let isDone = after >= upTo || !(await hasMore()); !isDone; ) {
    const messages = await retryDuringOutage(() => reader.next(PULL));
    for (const message of messages) {
      if (message.sequence <= upTo) yield message;
      if (message.sequence >= upTo) return;
    }
    isDone = messages.length < PULL.batch && !(await hasMore());
  }
}

/** The messages of some subjects after `from`, oldest first, one request each. Unlike a scan, it can read a work queue. */
export async function* walk(
  nats: Nats,
  stream: string,
  subjects: string,
  upTo = Infinity,
  from = 0,
): AsyncGenerator<StoredMessage> {
  for (let after = from; ; ) {
    const message = await nats.batching.read(stream, { seq: after + 1, next_by_subj: subjects });
    if (!message || message.sequence > upTo) return;
    yield message;
    after = message.sequence;
  }
}

/** A range of up to this many sequences is read with all its requests in flight together. */
const PARALLEL_READS = 64;

/**
 * The newest messages of some subjects up to a sequence, newest first. NATS reads only forwards, so this searches ever larger ranges
 * before the newest message, each by halves. The requests grow with `limit`, and with the logarithm of the gaps between
 * the messages, but not with the number of older ones.
 */
export async function readNewest(
  { batching }: Nats,
  stream: string,
  subjects: string,
  limit: number,
  upTo = Infinity,
): Promise<StoredMessage[]> {
  async function newestIn(from: number, to: number, wanted: number): Promise<StoredMessage[]> {
    if (from > to || wanted === 0) return [];
    const oldest = await batching.read(stream, { seq: from, next_by_subj: subjects });
    if (!oldest || oldest.sequence > to) return [];
    const middle = Math.floor((oldest.sequence + to) / 2);
    const readOlder = (count: number) => newestIn(oldest.sequence + 1, middle, count);
    const isAllWanted = to - oldest.sequence < Math.min(wanted, PARALLEL_READS);
    const [newer, older] = await Promise.all([newestIn(middle + 1, to, wanted), isAllWanted && readOlder(wanted)]);
    return [...newer, ...(older || (await readOlder(wanted - newer.length))), oldest].slice(0, wanted);
  }

  let found: StoredMessage[] = [];
  let to = Math.min(upTo, (await batching.read(stream, { last_by_subj: subjects }))?.sequence ?? 0);
  for (let size = limit; to > 0 && found.length < limit; to -= size, size *= 2) {
    found = found.concat(await newestIn(Math.max(1, to - size + 1), to, limit - found.length));
  }
  return found;
}
