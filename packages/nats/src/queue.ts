import { AckPolicy, RetentionPolicy, StorageType } from "@nats-io/jetstream";
import { headers, type MsgHdrs, nanos } from "@nats-io/transport-node";
import { backoffDelayMs, beforeHeavyWork } from "@turnpike/concurrency";
import type { Failure } from "@turnpike/contracts/attempt";
import { type Codec, encode, encodeIfSmall } from "@turnpike/contracts/codec";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { type Address, addressKey, addressOf } from "./address.ts";
import { type BlobMessage, type Blobs, blobOf, needsBlob } from "./blobs.ts";
import { encodeInSlices } from "./encode-in-slices.ts";
import { retryDuringOutage } from "./outage.ts";
import { walk } from "./scan.ts";
import { shred } from "./shred.ts";
import { ensureStream, hasCode, type Nats } from "./streams.ts";
import { type Span, traced, traceHeaders, within } from "./tracer.ts";
import { type Delivery, type QueueItem, Worker, type WorkOptions } from "./worker.ts";

const CONSUMER_DIFFERS = 10148;
/** The delay before an item whose task has failed is delivered again. */
const REDELIVERY = { initialDelayMs: 1000, maxDelayMs: 5000 };
/** NATS removes a tenant's consumer once no worker has used it for this long. */
const UNUSED_CONSUMER_MS = 600_000;
const OUTLINE_HEADER = "Turnpike-Outline";
/** JetStream allows a message 64 KB of headers. */
const MAX_OUTLINE_BYTES = 16 * 1024;

/** What a queue does about an item that can never be processed: its body is lost, or it keeps killing its worker. */
export interface FailurePolicy<Value> {
  /** A small copy of the fields that identify an item. It stays in the message when the body goes to a blob. */
  outline(value: Value): Value;
  /** Tells whoever waits for the item. `process` acks the item afterwards. */
  report?(address: Address, outline: Value, failure: Failure): Promise<unknown>;
}

/** Counts the items that are not yet acked, including those that a worker is processing. */
export interface QueueDepth {
  readonly byTenant: ReadonlyMap<string, number>;
  readonly total: number;
  /** The size of their messages, without what is in blobs. */
  readonly bytes: number;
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
  readonly #failures: FailurePolicy<Value> | undefined;
  readonly #prefix: string;

  private constructor(
    nats: Nats,
    blobs: Blobs,
    name: string,
    codec: Codec<Value>,
    generation: number,
    failures?: FailurePolicy<Value>,
  ) {
    this.nats = nats;
    this.blobs = blobs;
    this.name = name;
    this.#codec = codec;
    this.#failures = failures;
    this.generation = generation;
    this.#prefix = `tp.${name.toLowerCase()}.`;
  }

  static async open<Value>(
    nats: Nats,
    blobs: Blobs,
    name: string,
    codec: Codec<Value>,
    failures?: FailurePolicy<Value>,
    { inMemory = false } = {},
  ): Promise<Queue<Value>> {
    const subjects = [`tp.${name.toLowerCase()}.*.*`];
    const storage = inMemory ? StorageType.Memory : StorageType.File;
    const config = { name, subjects, storage, retention: RetentionPolicy.Workqueue };
    const generation = await ensureStream(nats, config, { groupCommit: true });
    return new Queue(nats, blobs, name, codec, generation, failures);
  }

  /** Resolves with the item's sequence once it is stored. A repeat of a session's `id` within two minutes is ignored. */
  push(address: Address, value: Value, id?: string): Promise<number> {
    const key = addressKey(address);
    const span = this.startSpan("send", address);
    return traced(span, async () => {
      const body = encodeIfSmall(this.#codec, value) ?? (await encodeInSlices(this.#codec, value));
      const fields = needsBlob(body) ? this.#withOutline(value, traceHeaders(span)) : traceHeaders(span);
      const options = { msgID: id === undefined ? undefined : `${key}.${id}`, headers: fields };
      return await this.blobs.publish(this.#prefix + key, address, body, options);
    });
  }

  /** Like `push`, for an encoded item that must stay in its message whatever its size, and never become a blob. */
  pushInline(address: Address, body: Uint8Array, id: string): Promise<number> {
    const key = addressKey(address);
    return this.nats.batching.store(this.#prefix + key, body, { msgID: `${key}.${id}` });
  }

  #withOutline(value: Value, fields: MsgHdrs = headers()): MsgHdrs {
    const outline = this.#failures && Buffer.from(encode(this.#codec, this.#failures.outline(value)));
    if (outline && outline.length <= MAX_OUTLINE_BYTES) fields.set(OUTLINE_HEADER, outline.toString("base64"));
    return fields;
  }

  /** Names an item in a failure. */
  nameOf({ tenant, sessionId }: Address, sequence: number): string {
    return `Item ${sequence} of ${this.name}, for session ${sessionId} of tenant ${tenant},`;
  }

  /** Starts a span that follows OpenTelemetry's messaging conventions. */
  startSpan(operation: "send" | "process", { tenant, sessionId }: Address, parent?: string): Span | undefined {
    return this.nats.tracer?.start(
      `${operation} ${this.name}`,
      operation === "send" ? "producer" : "consumer",
      {
        "messaging.system": "nats",
        "messaging.operation.name": operation,
        "messaging.operation.type": operation,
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
    if (!message) return undefined;
    return {
      sequence: message.sequence,
      read: () => this.read(address, message),
      outline: () => this.outline(message),
    };
  }

  /** The items that a tenant's sessions have now, oldest first. One that is acked meanwhile or is damaged is left out. */
  async *itemsOf(tenant: string): AsyncGenerator<{ address: Address; sequence: number; value: Value }> {
    const upTo = (await this.nats.manager.streams.info(this.name)).state.last_seq;
    for await (const message of walk(this.nats, this.name, `${this.#prefix}${tenant}.*`, upTo)) {
      const address = addressOf(message.subject);
      const value = await this.read(address, message).catch((error: unknown) => {
        if (!isCorruptItem(error)) throw error;
      });
      if (value) yield { address, sequence: message.sequence, value };
    }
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

  /** Overwrites one of the session's items, even if a worker is processing it. */
  async shredItem(address: Address, sequence: number): Promise<void> {
    await shred(this.nats, this.name, this.#prefix + addressKey(address), { after: sequence - 1, upTo: sequence });
  }

  /** Counts the items. The cost grows with the number of sessions that have one. */
  async depth(): Promise<QueueDepth> {
    const { state } = await this.nats.manager.streams.info(this.name, { subjects_filter: ">" });
    const byTenant = new Map<string, number>();
    for (const [subject, items] of Object.entries(state.subjects ?? {})) {
      const { tenant } = addressOf(subject);
      byTenant.set(tenant, (byTenant.get(tenant) ?? 0) + items);
    }
    return { byTenant, total: state.messages, bytes: state.bytes, lastSequence: state.last_seq };
  }

  /** Throws `damaged_item` or `missing_blob` if reading again would not help. */
  async read(address: Address, message: BlobMessage): Promise<Value> {
    const body = await this.blobs.body(address, message);
    try {
      const value = this.#codec.decode(body);
      // Working on a large item is as long a step as decoding it.
      await beforeHeavyWork(body.length);
      return value;
    } catch (cause) {
      const text = `An item of ${this.name} cannot be read: ${describeError(cause)}`;
      throw new TurnpikeError("invalid", "damaged_item", text, { cause });
    }
  }

  /** Decodes what the message itself holds of an item: the whole of a small one, or the outline of a large one. */
  outline(message: BlobMessage): Value | undefined {
    const bytes = blobOf(message) ? Buffer.from(message.headers?.get(OUTLINE_HEADER) ?? "", "base64") : message.data;
    try {
      return bytes.length > 0 ? this.#codec.decode(bytes) : undefined;
    } catch {
      return undefined;
    }
  }

  /** Ends an item whose `read` has failed for good. It reports the failure to the item's session, and then acks. */
  async fail(delivery: Delivery<Value>, error: TurnpikeError): Promise<void> {
    const { address, sequence } = delivery;
    const { code, message } = error;
    const outline = delivery.outline();
    // Without an outline, the session that waits for the item has only its deadline.
    if (outline) await this.#failures?.report?.(address, outline, { code, message });
    // The crash guard has already reported a crash loop.
    if (!delivery.crashLoop) {
      const text = `${this.nameOf(address, sequence)} was given up. ${message}`;
      this.nats.crashGuard.report(new TurnpikeError(error.kind, code, text));
    }
    delivery.ack();
  }

  /**
   * Runs a task for each item, and acks when it resolves. If it rejects, the item comes back later.
   * An item that cannot itself be read, or that keeps killing its worker, is failed instead.
   */
  process(
    capacity: number,
    task: (value: Value, delivery: Delivery<Value>) => Promise<void>,
    onError: (error: unknown) => void,
  ): Promise<Worker<Value>> {
    const onDelivery = async (delivery: Delivery<Value>) => {
      try {
        let value: Value;
        try {
          value = await delivery.read();
        } catch (error) {
          if (!isCorruptItem(error)) throw error;
          return await this.fail(delivery, error);
        }
        await within(delivery.span, () => task(value, delivery));
        delivery.ack();
      } catch (error) {
        onError(error);
        delivery.release(backoffDelayMs(delivery.count - 1, REDELIVERY));
      }
    };
    return this.work({ capacity, onDelivery, onError });
  }

  /**
   * Takes items, sharing them with the other replicas. With a `tenant` it takes only that tenant's, so that they do not
   * wait behind another's. A queue is worked either by tenant or as a whole.
   */
  async work(options: WorkOptions<Value>, tenant?: string): Promise<Worker<Value>> {
    const { manager, leaseMs } = this.nats;
    const config = {
      durable_name: tenant ? `workers-${tenant}` : "workers",
      ...(tenant && { filter_subject: `${this.#prefix}${tenant}.*`, inactive_threshold: nanos(UNUSED_CONSUMER_MS) }),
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
  return error instanceof TurnpikeError && ["damaged_item", "missing_blob", "crash_loop"].includes(error.code);
}
