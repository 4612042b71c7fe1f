import type { StreamState } from "@nats-io/jetstream";
import { type Msg, nanos } from "@nats-io/transport-node";
import { Backoff } from "@turnpike/concurrency";
import { type Address, addressOf } from "./address.ts";
import type { BlobMessage, Blobs } from "./blobs.ts";
import { InFlight } from "./in-flight.ts";
import { deliveryOf, Puller } from "./puller.ts";
import type { Nats } from "./streams.ts";
import { parentOf, type Span } from "./tracer.ts";

/** An item in a queue. Reading is a separate step, so that a worker can still ack an item that is damaged. */
export interface QueueItem<Value> {
  readonly sequence: number;
  read(): Promise<Value>;
}

/** An item that this replica holds. Heartbeats keep its lease until `ack`, `release` or `abandon` is called. */
export interface Delivery<Value> extends QueueItem<Value> {
  readonly address: Address;
  /** 1 the first time that the item is handed out. */
  readonly count: number;
  /** This replica has been delivered every unfinished item from this sequence up to the item's own, with no gap. */
  readonly unbrokenFrom: number;
  /** Continues the sender's trace for as long as the item is held. */
  readonly span?: Span | undefined;
  /** The item is done, for every replica. */
  ack(): void;
  /** Returns the item to the queue to be delivered again, after a delay if one is given. */
  release(delayMs?: number): void;
  /** Stops holding the item without telling NATS. Use it when a later delivery has taken the item over. */
  abandon(): void;
}

export interface WorkOptions<Value> {
  /** The most items to hold at once. */
  readonly capacity: number;
  onDelivery(delivery: Delivery<Value>): void;
  /** Reports an error. The worker keeps running afterwards. */
  onError(error: unknown): void;
}

/** What a worker needs of its queue. */
interface Source<Value> {
  readonly name: string;
  readonly nats: Nats;
  readonly blobs: Blobs;
  read(address: Address, message: BlobMessage): Promise<Value>;
  startSpan(operation: "process", address: Address, parent?: string): Span | undefined;
}

/** A paused process keeps receiving items through its open pull, so pulls must be short. */
const PULL_WAIT_MS = 1000;
const [ACK, NAK, WORKING] = ["+ACK", "-NAK", "+WPI"].map((word) => Buffer.from(word));

/** Pulls a queue's items and keeps their leases. */
export class Worker<Value> {
  readonly #queue: Source<Value>;
  readonly #options: WorkOptions<Value>;
  /** The items that this worker holds, keyed by a counter of its deliveries. */
  readonly #held = new InFlight<number, { message: Msg; arrived: number; span: Span | undefined }>();
  #deliveries = 0;
  readonly #puller: Puller;
  readonly #pulling: Promise<void>;
  /** The heartbeat timer, which runs only while the worker holds an item. */
  #heartbeats: NodeJS.Timeout | undefined;
  #lingering: { send(): void; timer: NodeJS.Timeout } | undefined;
  #onEnd: (() => void) | undefined;
  readonly #stopping = new AbortController();
  #capacity: number;
  #newest: number;
  #unbrokenFrom: number;

  constructor(queue: Source<Value>, consumer: string, stream: StreamState, options: WorkOptions<Value>) {
    this.#queue = queue;
    this.#options = options;
    this.#capacity = options.capacity;
    this.#newest = stream.last_seq;
    this.#unbrokenFrom = stream.messages === 0 ? 0 : stream.last_seq + 1;
    this.#puller = new Puller(queue.nats, queue.name, consumer, (message) => options.onDelivery(this.#hold(message)));
    this.#pulling = this.#keepPulling();
  }

  /** Changes the most items to hold, from the next pull. */
  resize(capacity: number): void {
    this.#capacity = capacity;
    this.#onEnd?.();
  }

  /** Stops taking items, gives those that it holds `graceMs` to finish, and releases the rest to other replicas. */
  async stop(graceMs: number): Promise<void> {
    this.#stopping.abort();
    this.#stopLingering();
    this.#onEnd?.();
    await this.#puller.drain();
    await this.#pulling;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, graceMs);
      this.#onEnd = () => {
        if (this.#held.size > 0) return;
        clearTimeout(timer);
        resolve();
      };
      this.#onEnd();
    });
    clearInterval(this.#heartbeats);
    for (const [id, { message }] of this.#held) this.#end(id, () => message.respond(NAK));
  }

  async #keepPulling(): Promise<void> {
    const { signal } = this.#stopping;
    const backoff = new Backoff();
    while (!signal.aborted && !this.#queue.nats.connection.isClosed()) {
      const capacity = this.#capacity - this.#held.size;
      if (capacity <= 0) {
        await new Promise<void>((resolve) => {
          this.#onEnd = resolve;
        });
        continue;
      }
      const failure = await this.#puller.pull({ batch: capacity, waitMs: PULL_WAIT_MS });
      if (failure?.kind === "refused") {
        this.#options.onError(new Error(`NATS refused a pull of ${this.#queue.name}: ${failure.reason}`));
        await backoff.wait(signal);
      } else backoff.reset();
    }
  }

  #hold(message: Msg): Delivery<Value> {
    const { nats } = this.#queue;
    const { sequence, count } = deliveryOf(message);
    const address = addressOf(message.subject);
    const span = nats.tracer && this.#queue.startSpan("process", address, parentOf(message));
    const id = this.#deliveries++;
    this.#stopLingering();
    this.#held.set(id, { message, arrived: performance.now(), span });
    this.#heartbeats ??= setInterval(() => this.#heartbeat(), nats.leaseMs / 4);
    if (sequence > this.#newest + 1) this.#unbrokenFrom = sequence;
    const unbrokenFrom = sequence > this.#newest ? this.#unbrokenFrom : sequence;
    this.#newest = Math.max(this.#newest, sequence);
    return {
      address,
      sequence,
      count,
      unbrokenFrom,
      span,
      read: () => this.#queue.read(address, message),
      ack: () => this.#end(id, () => this.#ack(address, message)),
      release: (delayMs) => {
        this.#unbrokenFrom = Math.max(this.#unbrokenFrom, sequence + 1);
        this.#end(id, () => message.respond(delayMs ? `${NAK} ${JSON.stringify({ delay: nanos(delayMs) })}` : NAK));
      },
      abandon: () => this.#end(id),
    };
  }

  #ack(address: Address, message: Msg): void {
    const { blobs, nats } = this.#queue;
    const send = () => {
      if (message.data.length > 0) return void message.respond(ACK);
      // The body is in a blob. Delete that only after NATS confirms the ack, as the item could be redelivered until
      // then.
      nats.connection
        .request(message.reply ?? "", ACK, { timeout: nats.leaseMs })
        .then(() => blobs.discard(address, message))
        .catch(this.#options.onError);
    };
    // When a queue becomes empty, NATS replaces its file, and a caller's next message would have to wait for that. So
    // the last ack is delayed for a moment, or until another item arrives.
    if (this.#held.size > 0 || this.#lingering || this.#stopping.signal.aborted) send();
    else this.#lingering = { send, timer: setTimeout(() => this.#stopLingering(), nats.leaseMs / 16) };
  }

  #stopLingering(): void {
    if (!this.#lingering) return;
    clearTimeout(this.#lingering.timer);
    this.#queue.nats.batching.soon(this.#lingering.send);
    this.#lingering = undefined;
  }

  #end(id: number, notifyServer?: () => void): void {
    const held = this.#held.delete(id);
    if (!held) return;
    held.span?.end();
    if (notifyServer) this.#queue.nats.batching.soon(notifyServer);
    this.#onEnd?.();
  }

  #heartbeat(): void {
    const { connection, leaseMs } = this.#queue.nats;
    if (this.#held.size === 0 || connection.isClosed()) {
      clearInterval(this.#heartbeats);
      this.#heartbeats = undefined;
      return;
    }
    const arrivedBefore = performance.now() - leaseMs / 8;
    for (const [, { message, arrived }] of this.#held) if (arrived < arrivedBefore) message.respond(WORKING);
  }
}
