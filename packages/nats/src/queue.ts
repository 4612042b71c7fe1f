import { AckPolicy, RetentionPolicy } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import { backoffDelayMs } from "@turnpike/concurrency";
import { type Codec, encode } from "@turnpike/contracts/codec";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { type Address, addressKey, addressOf } from "./address.ts";
import type { BlobMessage, Blobs } from "./blobs.ts";
import { retryDuringOutage } from "./outage.ts";
import { shred } from "./shred.ts";
import { ensureStream, hasCode, type Nats } from "./streams.ts";
import { type Span, traced, traceHeaders, within } from "./tracer.ts";
import { type Delivery, type QueueItem, Worker, type WorkOptions } from "./worker.ts";

const CONSUMER_DIFFERS = 10148;
/** The delay before an item whose task has failed is delivered again. */
const REDELIVERY = { initialDelayMs: 1000, maxDelayMs: 5000 };

/** Counts the items that are not yet acked, including those that a worker is processing. */
export interface QueueDepth {
  readonly byTenant: ReadonlyMap<string, number>;
  readonly total: number;
  /** The sequence of the newest item that was ever stored. */
  readonly lastSequence: number;
}

/** A work queue with one subject per session. An item stays until a worker acks it. */
export class Queue<Value> {
  readonly name: string;
  readonly generation: number;
  readonly nats: Nats;
  readonly blobs: Blobs;
  readonly #codec: Codec<Value>;
  readonly #prefix: string;

  private constructor(nats: Nats, blobs: Blobs, name: string, codec: Codec<Value>, generation: number) {
    this.nats = nats;
    this.blobs = blobs;
    this.name = name;
    this.#codec = codec;
    this.generation = generation;
    this.#prefix = `tp.${name.toLowerCase()}.`;
  }

  static async open<Value>(nats: Nats, blobs: Blobs, name: string, codec: Codec<Value>): Promise<Queue<Value>> {
    const subjects = [`tp.${name.toLowerCase()}.*.*`];
    const generation = await ensureStream(nats, { name, subjects, retention: RetentionPolicy.Workqueue });
    return new Queue(nats, blobs, name, codec, generation);
  }

  /** Resolves with the item's sequence once it is stored. A repeat of a session's `id` within two minutes is ignored. */
  push(address: Address, value: Value, id?: string): Promise<number> {
    const key = addressKey(address);
    const span = this.startSpan("send", address);
    const options = { msgID: id === undefined ? undefined : `${key}.${id}`, headers: traceHeaders(span) };
    return traced(span, () => this.blobs.publish(this.#prefix + key, address, encode(this.#codec, value), options));
  }

  /** Starts a span that follows OpenTelemetry's messaging conventions. */
  startSpan(operation: "send" | "process", { tenant, sessionId }: Address, parent?: string): Span | undefined {
    return this.nats.tracer?.start(
      `${operation} ${this.name}`,
      operation === "send" ? "producer" : "consumer",
      {
        "messaging.system": "nats",
        "messaging.operation.name": operation,
        "messaging.destination.name": this.name,
        "gen_ai.conversation.id": sessionId,
        "turnpike.tenant": tenant,
      },
      parent,
    );
  }

  /** The session's oldest item after a sequence, even if a worker is processing it. It is read from the leader. */
  async peek(address: Address, after: number): Promise<QueueItem<Value> | undefined> {
    const query = { seq: after + 1, next_by_subj: this.#prefix + addressKey(address) };
    const message = await this.nats.batching.read(this.name, query);
    return message && { sequence: message.sequence, read: () => this.read(address, message) };
  }

  /** The sequence of the session's newest item, or zero. */
  async newest(address: Address): Promise<number> {
    const message = await this.nats.batching.read(this.name, { last_by_subj: this.#prefix + addressKey(address) });
    return message?.sequence ?? 0;
  }

  /** Overwrites the session's items up to a sequence. */
  async shred(address: Address, upTo: number): Promise<void> {
    if (upTo > 0) await shred(this.nats, this.name, this.#prefix + addressKey(address), { upTo });
  }

  /** Counts the items. The cost grows with the number of sessions that have one. */
  async depth(): Promise<QueueDepth> {
    const { state } = await this.nats.manager.streams.info(this.name, { subjects_filter: ">" });
    const byTenant = new Map<string, number>();
    for (const [subject, items] of Object.entries(state.subjects ?? {})) {
      const { tenant } = addressOf(subject);
      byTenant.set(tenant, (byTenant.get(tenant) ?? 0) + items);
    }
    return { byTenant, total: state.messages, lastSequence: state.last_seq };
  }

  /** Throws `damaged_item` or `missing_blob` if reading again would not help. */
  async read(address: Address, message: BlobMessage): Promise<Value> {
    const body = await this.blobs.body(address, message);
    try {
      return this.#codec.decode(body);
    } catch (cause) {
      const text = `An item of ${this.name} cannot be read: ${describeError(cause)}`;
      throw new TurnpikeError("invalid", "damaged_item", text, { cause });
    }
  }

  /**
   * Runs a task for each item, and acks when it resolves. If it rejects, the item comes back later.
   * Only an item that cannot itself be read is dropped. A session that waits for its result has a deadline.
   */
  process(
    capacity: number,
    task: (value: Value, delivery: Delivery<Value>) => Promise<void>,
    onError: (error: unknown) => void,
  ): Promise<Worker<Value>> {
    const onDelivery = async (delivery: Delivery<Value>) => {
      let wasRead = false;
      try {
        const value = await delivery.read();
        wasRead = true;
        await within(delivery.span, () => task(value, delivery));
        delivery.ack();
      } catch (error) {
        onError(error);
        if (!wasRead && isCorruptItem(error)) delivery.ack();
        else delivery.release(backoffDelayMs(delivery.count - 1, REDELIVERY));
      }
    };
    return this.work({ capacity, onDelivery, onError });
  }

  /** Takes items, sharing them with the other replicas. */
  async work(options: WorkOptions<Value>): Promise<Worker<Value>> {
    const { manager, leaseMs } = this.nats;
    const config = {
      durable_name: "workers",
      ack_policy: AckPolicy.Explicit,
      ack_wait: nanos(leaseMs),
      // With a cap, stops and results would wait behind long model calls.
      max_ack_pending: -1,
      // An item past a delivery limit would stay and block its session, so workers judge that themselves.
      max_deliver: -1,
    };
    await retryDuringOutage(() =>
      manager.consumers.add(this.name, config).catch((error: unknown) => {
        if (!hasCode(error, CONSUMER_DIFFERS)) throw error;
        return manager.consumers.update(this.name, config.durable_name, config);
      }),
    );
    const { state } = await retryDuringOutage(() => manager.streams.info(this.name));
    return new Worker(this, config.durable_name, state, options);
  }
}

/** Whether an error of `read` is permanent. */
export function isCorruptItem(error: unknown): error is TurnpikeError {
  return error instanceof TurnpikeError && (error.code === "damaged_item" || error.code === "missing_blob");
}
