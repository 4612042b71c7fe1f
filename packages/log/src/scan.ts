import type { Nats } from "./streams.ts";
import type { Stored } from "./wire.ts";

const PULL = { max_messages: 128, expires: 1000 };

/** A stream's messages after one sequence and up to another, in order. Only one pull waits in memory. */
export async function* scan(nats: Nats, stream: string, after: number, upTo: number): AsyncGenerator<Stored> {
  let reached = after;
  // The leader is asked, because a consumer that has nothing to give may only be behind.
  const hasMore = async () => {
    const next = reached < upTo && (await nats.wire.read(stream, { seq: reached + 1, next_by_subj: ">" }));
    return next && next.sequence <= upTo;
  };
  if (!(await hasMore())) return;
  const consumer = await nats.client.consumers.get(stream, { opt_start_seq: after + 1, inactive_threshold: 30_000 });
  do {
    const messages = await consumer.fetch(PULL);
    try {
      for await (const { subject, seq: sequence, data, headers } of messages) {
        if (sequence > upTo) return;
        reached = sequence;
        yield { subject, sequence, data, headers };
        if (sequence === upTo) return;
      }
    } finally {
      messages.stop();
    }
  } while (await hasMore());
}

/** The messages of some subjects, oldest first, one request each. Unlike a scan, it can read a work queue. */
export async function* walk(nats: Nats, stream: string, subjects: string, upTo = Infinity): AsyncGenerator<Stored> {
  for (let after = 0; ; ) {
    const message = await nats.wire.read(stream, { seq: after + 1, next_by_subj: subjects });
    if (!message || message.sequence > upTo) return;
    yield message;
    after = message.sequence;
  }
}
