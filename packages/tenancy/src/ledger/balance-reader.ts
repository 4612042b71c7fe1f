import { Pacer } from "@turnpike/concurrency";
import { encode } from "@turnpike/contracts/codec";
import { Commit } from "@turnpike/contracts/event";
import { BalanceSnapshot, type LedgerEntry } from "@turnpike/contracts/ledger";
import { type Bus, type HeardEntry, LOG_STREAM, ledgerSubject, type StoredCommit } from "@turnpike/event-store";
import { type Address, checkFormat, isOutage, scan } from "@turnpike/nats";
import { Balance } from "./balance.ts";

/** Up to this many entries are read one by one, which is quicker than setting up a consumer. */
const SINGLE_READS = 64;
/** How many entries that arrive ahead of the balance are kept, so that they need not be read. */
const MAX_EARLY_ENTRIES = 1024;

export interface ReaderOptions {
  /** A larger balance waits for as many charges as it has accounts, so that snapshots add a fixed cost to each charge. */
  readonly chargesPerSnapshot: number;
  /** Is awaited before each read, and resolves once the ledger holds the calls of earlier releases. */
  backfill(): Promise<void>;
  /** Is called with each entry as soon as the balance counts it. */
  onEntry?(entry: LedgerEntry): void;
  onError(error: unknown): void;
}

/** Folds one tenant's ledger into its balance. A shared snapshot saves a new replica from reading all of it. */
export class BalanceReader {
  /** As this replica last saw it. */
  balance = new Balance();
  /** Whether a read has reached the end of the ledger. */
  isLoaded = false;
  readonly #bus: Bus;
  readonly #tenant: string;
  /** No tenant's name starts with an underscore, so no caller can reach the snapshot. */
  readonly #snapshotAddress: Address;
  readonly #options: ReaderOptions;
  /** By the sequence of the entry before each. */
  readonly #early = new Map<number, HeardEntry>();
  #chargesSinceSnapshot = 0;
  #reading: Promise<unknown> = Promise.resolve();
  #nextRead: Promise<Balance> | undefined;

  constructor(bus: Bus, tenant: string, options: ReaderOptions) {
    this.#bus = bus;
    this.#tenant = tenant;
    this.#snapshotAddress = { tenant: "_ledger", sessionId: tenant };
    this.#options = options;
  }

  /** Counts an entry that has arrived by itself. While none is missed, the ledger need not be read again. */
  hear(entry: HeardEntry): void {
    if (entry.sequence <= this.balance.sequence) return;
    if (this.#early.size < MAX_EARLY_ENTRIES) this.#early.set(entry.previous, entry);
    if (!this.isLoaded) return;
    try {
      this.#applyEarly();
    } catch {
      // The read below meets the same entry, and so does that of the next call, which reports the error.
    }
    if (this.balance.sequence < entry.sequence) this.catchUp().catch(() => {});
  }

  /** Resolves with a balance that counts every entry stored before the call. Concurrent callers share one read. */
  catchUp(): Promise<Balance> {
    this.#nextRead ??= this.#reading.then(() => {
      this.#nextRead = undefined;
      return this.#read();
    });
    // A failure reaches the callers, and must not fail the read that follows.
    this.#reading = this.#nextRead.catch(() => {});
    return this.#nextRead;
  }

  /** Resolves once the balance counts the entries up to one that is known to be stored. */
  async reach(sequence: number): Promise<void> {
    if (this.isLoaded && this.balance.sequence >= sequence) return;
    // A NATS leader that has been cut off answers for some seconds more, without the newest messages.
    if ((await this.catchUp()).sequence < sequence) {
      throw new Error("the ledger that it serves lacks an entry that it has stored");
    }
  }

  async #read(): Promise<Balance> {
    const { nats } = this.#bus;
    const subject = ledgerSubject(this.#tenant);
    await this.#options.backfill();
    const newest = (await nats.batching.read(LOG_STREAM, { last_by_subj: subject }))?.sequence ?? 0;
    const isBehind = () => this.balance.sequence < newest;
    if (isBehind() && this.balance.sequence === 0) await this.#loadSnapshot();
    for (let reads = 0; isBehind() && reads < SINGLE_READS; reads++) {
      const next = await nats.batching.read(LOG_STREAM, { seq: this.balance.sequence + 1, next_by_subj: subject });
      if (next) this.#apply(decoded(next));
    }
    if (isBehind()) {
      if (this.isLoaded) await this.#loadSnapshot();
      const pacer = new Pacer();
      for await (const message of scan(nats, LOG_STREAM, this.balance.sequence, newest, { subjects: subject })) {
        this.#apply(decoded(message));
        if (pacer.isDue) await pacer.pause();
      }
    }
    this.isLoaded = true;
    for (const previous of this.#early.keys()) if (previous < this.balance.sequence) this.#early.delete(previous);
    this.#applyEarly();
    return this.balance;
  }

  #applyEarly(): void {
    for (let next = this.#early.get(this.balance.sequence); next; next = this.#early.get(this.balance.sequence)) {
      this.#early.delete(next.previous);
      this.#apply(next);
    }
    const charges = this.#chargesSinceSnapshot;
    if (charges >= this.#options.chargesPerSnapshot && charges >= this.balance.size) this.#saveSnapshot();
  }

  /** An entry may come both from a read and by itself. */
  #apply({ sequence, commit: { format, ledger, timeMs } }: StoredCommit): void {
    if (sequence <= this.balance.sequence) return;
    checkFormat(format, "An entry of the ledger");
    this.balance.sequence = sequence;
    if (!ledger || !this.balance.apply(ledger, sequence, timeMs)) return;
    this.#chargesSinceSnapshot += Math.max(1, ledger.ended.length);
    this.#options.onEntry?.(ledger);
  }

  async #loadSnapshot(): Promise<void> {
    try {
      const stored = BalanceSnapshot.decode((await this.#bus.snapshots.load(this.#snapshotAddress)) ?? Buffer.alloc(0));
      // A snapshot of another generation was taken before a restore, and its sequence means nothing now.
      if (stored.generation !== this.#bus.log.generation || stored.sequence <= this.balance.sequence) return;
      this.balance = Balance.from(stored);
    } catch (error) {
      // Without a snapshot that can be used, there is only more to read.
      if (isOutage(error)) throw error;
    }
  }

  #saveSnapshot(): void {
    const { log, snapshots } = this.#bus;
    this.#chargesSinceSnapshot = 0;
    const bytes = encode(BalanceSnapshot, this.balance.toSnapshot(log.generation));
    snapshots.save(this.#snapshotAddress, bytes).catch(this.#options.onError);
  }
}

function decoded({ sequence, data }: { sequence: number; data: Uint8Array }): StoredCommit {
  return { sequence, commit: Commit.decode(data) };
}
