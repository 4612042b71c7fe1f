import { addAbortListener } from "node:events";
import { AckPolicy, DeliverPolicy, JetStreamError } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import type { StoredMessage } from "./batching-client.ts";
import { deliveryOf, Puller, type PullRequest } from "./puller.ts";
import type { Nats } from "./streams.ts";

/** The server removes a consumer that has not been used for this long, so a reader needs no closing. */
const CONSUMER_IDLE_MS = 60_000;

interface Consumer {
  readonly name: string;
  delivered: number;
  usedAt: number;
}

/**
 * Reads a stream in order, one batch at a time, so only one batch is ever in memory. It never skips or repeats a
 * message: if a delivery is lost, it makes a new consumer that starts after the last message that it returned.
 *
 * ```ts
 * const reader = new StreamReader(nats, "LOG", cursor);
 * for (const message of await reader.next({ batch: 100, waitMs: 0 })) handle(message);
 * ```
 */
export class StreamReader {
  readonly #nats: Nats;
  readonly #stream: string;
  readonly #subjects: string | undefined;
  #sequence: number;
  #consumer: Consumer | undefined;

  /** Starts after the sequence `after`. Without `subjects` it reads the whole stream. */
  constructor(nats: Nats, stream: string, after: number, subjects?: string) {
    this.#nats = nats;
    this.#stream = stream;
    this.#sequence = after;
    this.#subjects = subjects;
  }

  /**
   * The next messages, or none if none comes within `waitMs` or the signal aborts. It does not wait to fill the batch.
   * After an error it can be called again.
   */
  async next(request: Omit<PullRequest, "endsEarly">, signal?: AbortSignal): Promise<StoredMessage[]> {
    const consumer = await this.#liveConsumer();
    const messages: StoredMessage[] = [];
    let hasGap = false;
    const puller = new Puller(this.#nats, this.#stream, consumer.name, (message) => {
      const { sequence, consumerSequence } = deliveryOf(message);
      hasGap ||= consumerSequence !== ++consumer.delivered;
      if (!hasGap) messages.push({ subject: message.subject, sequence, data: message.data, headers: message.headers });
    });
    const pulling = puller.pull({ ...request, endsEarly: true });
    using _ = signal && addAbortListener(signal, () => puller.close());
    const failure = await pulling;
    puller.close();
    this.#sequence = messages.at(-1)?.sequence ?? this.#sequence;
    if (!failure && !hasGap && !signal?.aborted) return messages;
    this.#consumer = undefined;
    if (messages.length > 0 || signal?.aborted) return messages;
    const why = failure?.kind === "refused" ? failure.reason : "a delivery was lost";
    throw new JetStreamError(`NATS stopped delivering ${this.#stream} after sequence ${this.#sequence}: ${why}.`);
  }

  /**
   * The sequence of the next message, or undefined at the end of the stream. This asks the stream's leader: an empty
   * batch proves nothing, because the consumer may be on a replica that is behind.
   */
  async nextSequence(): Promise<number | undefined> {
    const query = { seq: this.#sequence + 1, next_by_subj: this.#subjects ?? ">" };
    return (await this.#nats.batching.read(this.#stream, query))?.sequence;
  }

  async #liveConsumer(): Promise<Consumer> {
    if (!this.#consumer || Date.now() - this.#consumer.usedAt > CONSUMER_IDLE_MS / 2) {
      const { name } = await this.#nats.manager.consumers.add(this.#stream, {
        deliver_policy: DeliverPolicy.StartSequence,
        opt_start_seq: this.#sequence + 1,
        filter_subject: this.#subjects,
        ack_policy: AckPolicy.None,
        mem_storage: true,
        num_replicas: 1,
        inactive_threshold: nanos(CONSUMER_IDLE_MS),
      });
      this.#consumer = { name, delivered: 0, usedAt: 0 };
    }
    this.#consumer.usedAt = Date.now();
    return this.#consumer;
  }
}
