import { randomBytes } from "node:crypto";
import { retry } from "@turnpike/concurrency";
import type { Amount, Charge } from "@turnpike/contracts/ledger";
import { appendLedgerEntry } from "@turnpike/event-store";
import type { Nats } from "@turnpike/nats";
import { add, isZero, subtract, ZERO } from "./amount.ts";
import { HEARTBEAT_MS } from "./balance.ts";
import { accountsOf, TENANT_ACCOUNT } from "./budget.ts";

/** Keeps an entry well below the size of a NATS message. */
export const MAX_CHARGES_PER_ENTRY = 500;
/** How long the start of a call may wait for another entry to carry it, unless somebody calls `flush`. */
const START_DELAY_MS = 100;

/** The changes that will go in one entry. */
class Batch {
  readonly number: number;
  readonly started = new Set<Charge>();
  readonly ended: Charge[] = [];
  /** By account. */
  readonly reservedChanges = new Map<string, Amount>();
  /** Somebody is waiting for it, so it goes out as soon as the entry before it is stored. */
  isUrgent = false;
  /** Resolves once it has its place among this process's writes to the log, or the entries before it have met an error. */
  readonly sent = Promise.withResolvers<void>();
  /** Resolves once it is stored, or with the error that is holding it up. */
  readonly stored = Promise.withResolvers<{ error: unknown } | undefined>();

  constructor(number: number) {
    this.number = number;
  }

  get size(): number {
    return this.started.size + this.ended.length;
  }

  changeReserved({ origin }: Charge, change: Amount): void {
    for (const account of accountsOf(origin?.key)) {
      this.reservedChanges.set(account, add(change, this.reservedChanges.get(account)));
    }
  }
}

/**
 * Appends one process's entries to one tenant's ledger. One entry is in flight at a time, and what happens meanwhile
 * shares the next, so the number of writes does not grow with the load. An entry is tried until it is stored.
 */
export class LedgerWriter {
  readonly name = randomBytes(6).toString("base64url");
  /** Why the entry in flight could not be stored, until it has been. */
  failure: { error: unknown } | undefined;
  /** The log's sequence of the newest entry that NATS has confirmed. */
  storedSequence = 0;
  readonly #nats: Nats;
  readonly #tenant: string;
  readonly #onError: (error: unknown) => void;
  readonly #queue: Batch[] = [];
  #inFlight: Batch | undefined;
  /** What its running calls have reserved, by account. */
  readonly #reserved = new Map<string, Amount>();
  #lastNumber = 0;
  #timer: NodeJS.Timeout | undefined;
  #heartbeat: NodeJS.Timeout | undefined;

  constructor(nats: Nats, tenant: string, onError: (error: unknown) => void) {
    this.#nats = nats;
    this.#tenant = tenant;
    this.#onError = onError;
  }

  /** Roughly how many charges wait in memory. */
  get backlog(): number {
    return this.#queue.length * MAX_CHARGES_PER_ENTRY;
  }

  /** Returns the number of the entry that will record it. */
  start(charge: Charge, reserved: Amount): number {
    const batch = this.#openBatch();
    batch.started.add(charge);
    if (!isZero(reserved)) batch.changeReserved(charge, reserved);
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      if (this.#queue.length > 0) void this.flush();
    }, START_DELAY_MS).unref();
    return batch.number;
  }

  /**
   * Records the end of a call that `start` was given. Once the result has resolved, the charge is in line with this
   * process's commits: ahead of them, or right behind those of the present event loop iteration. While the log's disk is
   * busy, that line waits in memory for a few syncs, so a write to another stream or a reply to a caller can overtake
   * the charge. While NATS refuses entries, the result does not wait.
   */
  end(started: Charge, ended: Charge, reserved: Amount): Promise<void> {
    const batch = this.#openBatch();
    // A start that has not been sent yet need not be written at all.
    const wasStarted = !batch.started.delete(started);
    if (wasStarted || ended.usage) batch.ended.push({ ...ended, wasStarted });
    if (!isZero(reserved)) batch.changeReserved(started, subtract(ZERO, reserved));
    if (!isZero(reserved) || this.#inFlight || this.#queue.length > 1) this.#flushSoon(batch);
    else if (!batch.isUrgent) {
      // NATS syncs one message after another. Placed behind the commit of the call's answer, the entry does not delay it.
      batch.isUrgent = true;
      this.#nats.batching.beforeFlush(() => this.#flushSoon(batch));
      batch.sent.resolve();
    }
    return batch.sent.promise;
  }

  /** Resolves once everything so far is stored, or with the first error on the way. The writing goes on after one. */
  flush(): Promise<{ error: unknown } | undefined> {
    const batch = this.#queue.at(-1) ?? this.#inFlight;
    if (!batch) return Promise.resolve(undefined);
    this.#flushSoon(batch);
    return this.failure ? Promise.resolve(this.failure) : batch.stored.promise;
  }

  #openBatch(): Batch {
    const last = this.#queue.at(-1);
    if (last && last.size < MAX_CHARGES_PER_ENTRY) return last;
    const batch = new Batch(++this.#lastNumber);
    this.#queue.push(batch);
    return batch;
  }

  #flushSoon(batch: Batch): void {
    batch.isUrgent = true;
    if (this.failure) batch.sent.resolve();
    if (!this.#inFlight) void this.#drain();
  }

  async #drain(): Promise<void> {
    while (this.#queue.some(({ isUrgent }) => isUrgent)) {
      this.#inFlight = this.#queue.shift() as Batch;
      await this.#store(this.#inFlight);
    }
    this.#inFlight = undefined;
    if (this.#reserved.size > 0) this.#heartbeat ??= setTimeout(() => this.#sendHeartbeat(), HEARTBEAT_MS).unref();
  }

  /** Tells the other replicas that the calls behind this writer's reservations are still running. */
  #sendHeartbeat(): void {
    this.#heartbeat = undefined;
    if (this.#reserved.size > 0) this.#flushSoon(this.#openBatch());
  }

  async #store(batch: Batch): Promise<void> {
    const reservedByKey = [];
    for (const [key, change] of batch.reservedChanges) {
      const amount = add(change, this.#reserved.get(key));
      if (isZero(amount)) this.#reserved.delete(key);
      else this.#reserved.set(key, amount);
      if (key !== TENANT_ACCOUNT) reservedByKey.push({ key, amount: this.#reserved.get(key) });
    }
    const entry = {
      writer: this.name,
      number: batch.number,
      started: [...batch.started],
      ended: batch.ended,
      reserved: this.#reserved.get(TENANT_ACCOUNT),
      reservedByKey,
    };
    // `retry` makes its first try at once, so the entry is ahead of any commit that `sent` lets through.
    const storing = retry(() => appendLedgerEntry(this.#nats, this.#tenant, entry), {
      shouldRetry: () => !this.#nats.connection.isClosed(),
      onRetry: (error) => this.#fail(error),
      unref: true,
    });
    batch.sent.resolve();
    try {
      this.storedSequence = await storing;
      this.failure = undefined;
      batch.stored.resolve(undefined);
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    if (!this.failure) this.#onError(error);
    this.failure = { error };
    for (const batch of [this.#inFlight, ...this.#queue]) {
      batch?.sent.resolve();
      batch?.stored.resolve(this.failure);
    }
  }
}
