import { randomBytes } from "node:crypto";
import { JetStreamApiCodes, JetStreamApiError } from "@nats-io/jetstream";
import { ClosedConnectionError, headers, type MsgHdrs, TimeoutError } from "@nats-io/transport-node";
import { retry } from "@turnpike/concurrency";
import type { SyncTime } from "./sync-time.ts";

/** A message that is to be stored, and its caller's promise. */
export interface Write {
  readonly subject: string;
  readonly body: Uint8Array | undefined;
  /** They already hold the write's condition and id. */
  readonly headers: MsgHdrs | undefined;
  /** The sequence that the subject's newest message must have, if the write is conditional. */
  readonly expected: number | undefined;
  /** By `performance.now()`. */
  readonly queuedAt: number;
  resolve(sequence: number): void;
  reject(error: unknown): void;
}

export type Publication = Pick<Write, "subject" | "body" | "headers">;

export interface StoreReply {
  readonly seq: number;
  readonly duplicate?: boolean;
  /** The size of the batch that was stored. */
  readonly count?: number;
}

/** What a group commit needs of the client that it belongs to. */
export interface Transport {
  readonly syncTime: SyncTime;
  /** Publishes at once, and asks for no reply. */
  publish(message: Publication): void;
  /** Publishes at once. An error in the stream's reply goes to `reject`. */
  request(message: Publication, resolve: (reply: StoreReply) => void, reject: (error: unknown) => void): void;
  /** Reads from the stream's leader. NATS answers only once any batch that it is committing has been synced. */
  read(stream: string, query: object): Promise<{ sequence: number; headers: MsgHdrs | undefined } | undefined>;
  /** Has `flush` called at the end of this event loop iteration. */
  requestFlush(): void;
}

const [BATCH_ID, BATCH_SEQUENCE, BATCH_COMMIT] = ["Nats-Batch-Id", "Nats-Batch-Sequence", "Nats-Batch-Commit"];
/** A server takes at most 1,000 messages in a batch. */
export const [MAX_BATCH_MESSAGES, MAX_BATCH_BYTES] = [1000, 4 * 1024 * 1024];
/** NATS stages a batch in a folder of its own. Whatever the batch's size, that takes four syncs and some other work. */
const [BATCH_SYNCS, BATCH_OVERHEAD_MS] = [4, 4];
/** From this size on, a batch is cheaper than single writes on any disk. */
const ALWAYS_WORTH_BATCHING = 32;
/** New writes wait once those that NATS already has will keep its disk busy for this long. */
const BUSY_MS = 1;
const MAX_REMEMBERED_BATCHES = 1024;
/** How many messages are sent at once if each is synced by itself: few enough for a slow disk to finish in time. */
export const SINGLES_AT_ONCE = 64;
/** When NATS has left a write unanswered, those that have waited this long behind it fail too. */
const MAX_WAIT_MS = 3000;
/** The error codes which say that NATS holds nothing of a batch: the stream takes no batches, or this one is incomplete. */
const BATCH_GONE = [10174, 10176];

/**
 * Lets one process's writes to one stream share their syncs. A single NATS server syncs each message by itself, so on a
 * cloud disk a stream takes only a few hundred a second. Here, writes that arrive while the disk is busy wait, and go out
 * together as an atomic batch when that is quicker. They are stored in order, and each succeeds or fails by itself.
 */
export class GroupCommit {
  readonly #stream: string;
  readonly #transport: Transport;
  readonly #idPrefix = randomBytes(6).toString("base64url");
  /** Whether each recent batch, of any process, has been synced. */
  readonly #synced = new Map<string, Promise<void>>();
  #waiting: Write[] = [];
  /** How many of the first waiting writes were in a refused batch, and so must be sent singly. */
  #refused = 0;
  #singlesInFlight = 0;
  #isBatchInFlight = false;
  #batches = 0;

  constructor(stream: string, transport: Transport) {
    this.#stream = stream;
    this.#transport = transport;
  }

  add(write: Write): void {
    if (this.#waiting.push(write) === 1) this.#transport.requestFlush();
  }

  /** Sends as many of the waiting writes as the disk is ready for. */
  flush(): void {
    const syncMs = this.#transport.syncTime.ms;
    const isWorthBatching = (count: number) =>
      count >= ALWAYS_WORTH_BATCHING || (count - BATCH_SYNCS) * syncMs > BATCH_OVERHEAD_MS;
    while (this.#waiting.length > 0 && !this.#isBatchInFlight && this.#singlesInFlight * syncMs <= BUSY_MS) {
      if (this.#refused > 0) {
        this.#storeSingly(this.#take(Math.min(this.#refused, SINGLES_AT_ONCE)));
        continue;
      }
      const count = isWorthBatching(this.#waiting.length) ? countCompatible(this.#waiting) : this.#waiting.length;
      if (isWorthBatching(count)) void this.#storeTogether(this.#take(count));
      else this.#storeSingly(this.#take(count));
    }
  }

  /** Sends every waiting write now, for a connection that is about to close. */
  drain(): void {
    this.#storeSingly(this.#take(this.#waiting.length));
  }

  /**
   * NATS delivers and republishes a batch's messages just before it syncs them, so a crash could still lose a message
   * that a reader has seen. This resolves once the message is safe to act on, and rejects if it may have been lost.
   * It returns undefined for a message that was stored by itself.
   */
  whenSynced(sequence: number, fields: MsgHdrs | undefined): Promise<void> | undefined {
    const id = fields?.get(BATCH_ID);
    if (!id) return undefined;
    return this.#synced.get(id) ?? this.#remember(id, this.#confirm(id, sequence));
  }

  #take(count: number): Write[] {
    this.#refused = Math.max(0, this.#refused - count);
    return this.#waiting.splice(0, count);
  }

  #failOverdue(error: unknown): void {
    if (!(error instanceof TimeoutError)) return;
    const queuedBefore = performance.now() - MAX_WAIT_MS;
    const overdue = this.#waiting.findLastIndex(({ queuedAt }) => queuedAt < queuedBefore) + 1;
    for (const write of this.#take(overdue)) write.reject(error);
  }

  async #confirm(id: string, sequence: number): Promise<void> {
    const stored = await this.#transport.read(this.#stream, { seq: sequence });
    if (stored?.headers?.get(BATCH_ID) !== id) throw new Error(`${this.#stream} no longer has message ${sequence}.`);
  }

  #remember(id: string, synced: Promise<void>): Promise<void> {
    this.#synced.set(id, synced);
    if (this.#synced.size > MAX_REMEMBERED_BATCHES) this.#synced.delete(this.#synced.keys().next().value as string);
    // A batch that could not be confirmed may still have been stored, so the next reader asks again.
    synced.catch(() => this.#synced.delete(id));
    return synced;
  }

  #storeSingly(writes: readonly Write[]): void {
    // The time says something about the disk only if each of these writes was synced, and no others were ahead of them.
    let isMeasurable = this.#singlesInFlight === 0;
    let left = writes.length;
    const start = performance.now();
    const onEnd = (wasSynced: boolean) => {
      isMeasurable &&= wasSynced;
      if (--left === 0 && isMeasurable) this.#transport.syncTime.record(writes.length, start);
      if (--this.#singlesInFlight === 0 && this.#waiting.length > 0) this.#transport.requestFlush();
    };
    this.#singlesInFlight += writes.length;
    for (const write of writes) {
      const resolve = ({ seq, duplicate }: StoreReply) => {
        onEnd(!duplicate);
        write.resolve(seq);
      };
      this.#transport.request(write, resolve, (error) => {
        this.#failOverdue(error);
        onEnd(false);
        write.reject(error);
      });
    }
  }

  async #storeTogether(writes: readonly Write[]): Promise<void> {
    this.#isBatchInFlight = true;
    const start = performance.now();
    const id = this.#idPrefix + (this.#batches++).toString(36);
    const storing = this.#sendBatch(id, writes);
    this.#remember(
      id,
      storing.then(() => {}),
    );
    try {
      const { seq, count } = await storing;
      if (count !== writes.length) throw new Error(`NATS did not store a batch of ${this.#stream} as one.`);
      this.#transport.syncTime.record(BATCH_SYNCS, start);
      for (const [at, write] of writes.entries()) write.resolve(seq - writes.length + 1 + at);
    } catch (error) {
      if (error instanceof JetStreamApiError) await this.#retryRefused(writes, error);
      else {
        // The batch may have been stored, which only the callers know how to deal with.
        for (const write of writes) write.reject(error);
        this.#failOverdue(error);
        void this.#abandon(id, writes[0] as Write).catch(() => {});
      }
    }
    this.#isBatchInFlight = false;
    if (this.#waiting.length > 0) this.#transport.requestFlush();
  }

  #sendBatch(id: string, writes: readonly Write[]): Promise<StoreReply> {
    return new Promise((resolve, reject) => {
      for (const [at, { subject, body, headers: own }] of writes.entries()) {
        const fields = headers();
        for (const [name, values] of own ?? []) for (const value of values) fields.append(name, value);
        fields.append(BATCH_ID, id);
        fields.append(BATCH_SEQUENCE, String(at + 1));
        if (at + 1 < writes.length) this.#transport.publish({ subject, body, headers: fields });
        else {
          fields.append(BATCH_COMMIT, "1");
          this.#transport.request({ subject, body, headers: fields }, resolve, reject);
        }
      }
    });
  }

  /**
   * If NATS has refused a batch, it has stored none of it, and does not say which write was at fault. Sent singly, each
   * write gets its own answer. A conflict is common enough to look for, so that the other writes can share a batch again.
   */
  async #retryRefused(writes: readonly Write[], error: JetStreamApiError): Promise<void> {
    const isConflict = error.code === JetStreamApiCodes.StreamWrongLastSequence;
    const stale = isConflict ? await this.#findStale(writes).catch(() => []) : [];
    this.#refused = stale.length || writes.length;
    this.#waiting = [...new Set([...stale, ...writes]), ...this.#waiting];
  }

  /**
   * If its store fills up in the middle of a batch, NATS does not answer, and keeps the batch's staging file, where no
   * erasure would reach the text. A message that is out of sequence makes it delete the file, once it has room again.
   */
  #abandon(id: string, { subject }: Write): Promise<unknown> {
    const fields = headers();
    fields.append(BATCH_ID, id);
    fields.append(BATCH_SEQUENCE, "0");
    const send = () =>
      new Promise((resolve, reject) =>
        this.#transport.request({ subject, body: undefined, headers: fields }, resolve, reject),
      );
    const isOver = (error: unknown) =>
      error instanceof ClosedConnectionError || (error instanceof JetStreamApiError && BATCH_GONE.includes(error.code));
    return retry(send, { shouldRetry: (error) => !isOver(error), unref: true });
  }

  async #findStale(writes: readonly Write[]): Promise<Write[]> {
    const isStale = async ({ subject, expected }: Write) =>
      expected !== undefined &&
      expected !== ((await this.#transport.read(this.#stream, { last_by_subj: subject }))?.sequence ?? 0);
    const verdicts = await Promise.all(writes.map(isStale));
    return writes.filter((_, at) => verdicts[at]);
  }
}

/**
 * How many of the first writes NATS would take in one batch. It refuses a condition or a rollup on a subject that the
 * batch has already written.
 */
function countCompatible(writes: readonly Write[]): number {
  const subjects = new Set<string>();
  let [count, bytes] = [0, 0];
  for (const { subject, body, headers: fields, expected } of writes) {
    if (count === MAX_BATCH_MESSAGES || bytes > MAX_BATCH_BYTES) break;
    if (subjects.has(subject) && (expected !== undefined || fields?.has("Nats-Rollup"))) break;
    subjects.add(subject);
    bytes += body?.length ?? 0;
    count++;
  }
  return count;
}
