import type { StoredMessage } from "./batching-client.ts";
import { retryDuringOutage } from "./outage.ts";
import { StreamReader } from "./stream-reader.ts";
import type { Nats } from "./streams.ts";

const PULL = { batch: 128, waitMs: 1000 };

/** A stream's messages after one sequence and up to another, in order. Only one pull waits in memory. */
export async function* scan(
  nats: Nats,
  stream: string,
  after: number,
  upTo: number,
  subjects?: string,
): AsyncGenerator<StoredMessage> {
  const reader = new StreamReader(nats, stream, after, subjects);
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

/** The messages of some subjects, oldest first, one request each. Unlike a scan, it can read a work queue. */
export async function* walk(
  nats: Nats,
  stream: string,
  subjects: string,
  upTo = Infinity,
): AsyncGenerator<StoredMessage> {
  for (let after = 0; ; ) {
    const message = await nats.batching.read(stream, { seq: after + 1, next_by_subj: subjects });
    if (!message || message.sequence > upTo) return;
    yield message;
    after = message.sequence;
  }
}
