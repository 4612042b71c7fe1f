import { setMaxListeners } from "node:events";
import type { StreamState } from "@nats-io/jetstream";
import { type Msg, nanos } from "@nats-io/transport-node";
import { Backoff, RoundRobin } from "@turnpike/concurrency";
import type { TurnpikeError } from "@turnpike/contracts/error";
import { type Address, addressOf } from "./address.ts";
import type { BlobMessage, Blobs } from "./blobs.ts";
import type { GuardedAttempt } from "./crash-guard.ts";
import { ACK, GroupAck, NAK, WORKING } from "./group-ack.ts";
import { InFlight } from "./in-flight.ts";
import { deliveryOf, Puller } from "./puller.ts";
import type { Nats } from "./streams.ts";
import { parentOf, type Span } from "./tracer.ts";

/** An item in a queue. Reading is a separate step, so that a worker can still ack an item that is damaged. */
export interface QueueItem<Value> {
  readonly sequence: number;
  read(): Promise<Value>;
  /** At least the fields that identify the item, for when `read` has failed for good. Undefined if they are lost too. */
  outline(): Value | undefined;
}

/** An item that this replica holds. Heartbeats keep its lease until `ack`, `release` or `abandon` is called. */
export interface Delivery<Value> extends QueueItem<Value> {
  readonly address: Address;
  /** 1 the first time that the item is handed out. */
  readonly count: number;
  /** Whether processes have died while they held the item. */
  readonly isSuspect: boolean;
  /** Set if the item keeps killing its worker. `read` then rejects with this error. */
  readonly crashLoop: TurnpikeError | undefined;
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
  /** Forgets the item's crashes. Use it when the work that they happened in is over, and the item is held for more. */
  forgetCrashes(): void;
}

export interface WorkOptions<Value> {
  /** The most items to hold at once. */
  readonly capacity: number;
  /**
   * After a stall, NATS delivers the items that a worker still holds again. Normally the first delivery simply goes on,
   * so that the work is not done twice. Set this to be given the later delivery too.
   */
  readonly wantsRepeats?: boolean;
  onDelivery(delivery: Delivery<Value>): void;
  /** Reports an error. The worker keeps running afterwards. */
  onError(error: unknown): void;
}

/** What a worker needs of its queue. */
interface Source<Value> {
  readonly name: string;
  readonly generation: number;
  readonly nats: Nats;
  readonly blobs: Blobs;
  read(address: Address, message: BlobMessage): Promise<Value>;
  outline(message: BlobMessage): Value | undefined;
  nameOf(address: Address, sequence: number): string;
  startSpan(operation: "process", address: Address, parent?: string): Span | undefined;
}

interface HeldItem {
  readonly sequence: number;
  /** The newest message that delivered the item. */
  message: Msg;
  readonly arrived: number;
  readonly span: Span | undefined;
  /** Only an item that may have been in a crash is guarded. */
  attempt: GuardedAttempt | undefined;
}

/** A paused process keeps receiving items through its open pull, so pulls must be short. */
const PULL_WAIT_MS = 1000;
const MAX_REMEMBERED_RELEASES = 10_000;

/** Pulls a queue's items and keeps their leases. */
export class Worker<Value> {
  readonly #queue: Source<Value>;
  readonly #options: WorkOptions<Value>;
  /** The items that this worker holds, keyed by a counter of its deliveries. */
  readonly #held = new InFlight<number, HeldItem>();
  /** The same items by their sequence. It stays empty if the worker wants repeats. */
  readonly #heldBySequence = new InFlight<number, HeldItem>();
  /** How many of the held items wait for the crash guard. They use no capacity, so that new items are not held up. */
  #waiting = 0;
  /** The delivery counts of items that only this worker has held, and that it has released. Those have had no crash. */
  readonly #releasedUnharmed = new Map<number, number>();
  #deliveries = 0;
  readonly #turns = new RoundRobin();
  readonly #puller: Puller;
  readonly #pulling: Promise<void>;
  /** The heartbeat timer, which runs only while the worker holds an item. */
  #heartbeats: NodeJS.Timeout | undefined;
  readonly #acks: GroupAck;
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
    setMaxListeners(0, this.#stopping.signal);
    this.#acks = new GroupAck(queue.nats, queue.name, queue.generation);
    this.#puller = new Puller(queue.nats, queue.name, consumer, (message) => this.#receive(message));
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
    this.#acks.flush();
    this.#onEnd?.();
    await this.#puller.drain();
    await this.#pulling;
    this.#turns.flush();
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
      const capacity = this.#capacity - this.#held.size + this.#waiting;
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

  #receive(message: Msg): void {
    const { nats } = this.#queue;
    const { sequence, count } = deliveryOf(message);
    if (this.#acks.absorb(sequence, count, message)) return;
    const earlier = count > 1 && this.#heldBySequence.get(sequence);
    // A queue in memory reuses its sequences after NATS restarts, so the sequence alone does not identify an item.
    if (
      earlier &&
      earlier.message.subject === message.subject &&
      Buffer.compare(earlier.message.data, message.data) === 0
    ) {
      earlier.message = message;
      return;
    }
    const address = addressOf(message.subject);
    const span = nats.tracer && this.#queue.startSpan("process", address, parentOf(message));
    const id = this.#deliveries++;
    const held: HeldItem = { sequence, message, arrived: performance.now(), span, attempt: undefined };
    this.#held.set(id, held);
    if (!this.#options.wantsRepeats) this.#heldBySequence.set(sequence, held);
    this.#heartbeats ??= setInterval(() => this.#heartbeat(), nats.leaseMs / 4);
    if (sequence > this.#newest + 1) this.#unbrokenFrom = sequence;
    const unbrokenFrom = sequence > this.#newest ? this.#unbrokenFrom : sequence;
    this.#newest = Math.max(this.#newest, sequence);
    const isUnharmed = count === 1 || this.#releasedUnharmed.get(sequence) === count - 1;
    this.#releasedUnharmed.delete(sequence);
    const delivery: Delivery<Value> = {
      address,
      sequence,
      count,
      isSuspect: false,
      crashLoop: undefined,
      unbrokenFrom,
      span,
      read: () => this.#queue.read(address, message),
      outline: () => this.#queue.outline(message),
      ack: () => {
        // A failed item keeps its crashes, so that it is not run after all if the ack is lost.
        if (!held.attempt?.failure) delivery.forgetCrashes();
        if (this.#held.get(id)) this.#ack(address, held);
        this.#end(id);
      },
      release: (delayMs) => {
        // Items that went on to other replicas are never removed. Forgetting one only makes its next try a guarded one.
        if (this.#releasedUnharmed.size >= MAX_REMEMBERED_RELEASES) this.#releasedUnharmed.clear();
        if (isUnharmed) this.#releasedUnharmed.set(sequence, count);
        this.#unbrokenFrom = Math.max(this.#unbrokenFrom, sequence + 1);
        this.#end(id, () =>
          held.message.respond(delayMs ? `${NAK} ${JSON.stringify({ delay: nanos(delayMs) })}` : NAK),
        );
      },
      abandon: () => this.#end(id),
      forgetCrashes: () => {
        void held.attempt?.finish();
        held.attempt = undefined;
      },
    };
    if (isUnharmed) this.#handOver(delivery);
    else void this.#deliverAgain(held, delivery);
  }

  #handOver(delivery: Delivery<Value>): void {
    this.#turns.start(delivery.address.tenant, () => this.#options.onDelivery(delivery));
  }

  /** Hands over an item that may have been in a crash, once the crash guard lets it start. */
  async #deliverAgain(held: HeldItem, delivery: Delivery<Value>): Promise<void> {
    const { name, generation, nats } = this.#queue;
    const { address, sequence } = delivery;
    const { signal } = this.#stopping;
    // Later items may be handed over first, so for them this one is a gap.
    this.#unbrokenFrom = Math.max(this.#unbrokenFrom, sequence + 1);
    this.#waiting++;
    this.#onEnd?.();
    const work = { key: `${name} ${generation} ${sequence}`, name: this.#queue.nameOf(address, sequence) };
    const attempt = await nats.crashGuard.begin(work, signal).catch(() => undefined);
    this.#waiting--;
    held.attempt = attempt;
    if (!attempt || signal.aborted) return delivery.release();
    if (attempt.mustDrop) return delivery.ack();
    const crashLoop = () => held.attempt?.failure;
    this.#handOver({
      ...delivery,
      isSuspect: attempt.crashes > 0,
      get crashLoop() {
        return crashLoop();
      },
      read: () => (crashLoop() ? Promise.reject(crashLoop()) : delivery.read()),
    });
  }

  #ack(address: Address, { sequence, message }: HeldItem): void {
    const { blobs, nats } = this.#queue;
    const hasBlob = message.data.length === 0;
    if (!hasBlob && !this.#stopping.signal.aborted) {
      this.#acks.add(sequence, message);
      return;
    }
    this.#acks.noteAcked(sequence);
    nats.batching.soon(() => {
      if (!hasBlob) return void message.respond(ACK);
      // Delete the blob only after NATS confirms the ack, as the item could be redelivered until then.
      nats.connection
        .request(message.reply ?? "", ACK, { timeout: nats.leaseMs })
        .then(() => blobs.discard(address, message))
        .catch(this.#options.onError);
    });
  }

  #end(id: number, notifyServer?: () => void): void {
    const held = this.#held.delete(id);
    if (!held) return;
    this.#heldBySequence.delete(held.sequence);
    held.span?.end();
    void held.attempt?.interrupt();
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
