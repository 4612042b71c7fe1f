import { backoffDelayMs, jitter, retry } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Amount, Charge, LedgerEntry } from "@turnpike/contracts/ledger";
import { isFull } from "@turnpike/nats";
import { add, subtract } from "./amount.ts";
import type { BalanceReader } from "./balance-reader.ts";
import { type AccountBudget, accountsOf, allocate } from "./budget.ts";
import { budgetReserved, budgetSpent, cannotCharge } from "./errors.ts";
import type { LedgerWriter } from "./writer.ts";

/** Long enough for a NATS cluster to elect a leader twice. */
const OUTAGE_TIMEOUT_MS = 20_000;
/** A waiting call is refused once no call has been able to start for this long under the budget that it waits for. */
const STALL_TIMEOUT_MS = 180_000;
/** While calls wait and nothing is heard, the ledger is read at these intervals, in case an entry was dropped. */
const POLLING = { initialDelayMs: 10, maxDelayMs: 200 };
/** The longest that a call stands back after another replica has reserved the same budget first. */
const MAX_YIELD_MS = 20;

export interface Reservation {
  readonly charge: Charge;
  readonly amount: Amount;
  /** Asked at each use, because the config may change while the call waits. */
  budgets(): readonly AccountBudget[];
}

interface Request extends Reservation, PromiseWithResolvers<Charge> {
  /** When it began to wait, or when a call last started under the budget that it waits for. */
  progressAt: number;
  /** The account whose budget it waits for. */
  obstacle?: string;
  /** When it may next try, after another replica has reserved the same budget first. */
  notBefore: number;
}

/**
 * Lets the calls of one tenant start, in order, as its budget and their callers' budgets allow.
 *
 * A replica first writes what it wants to reserve, and then reads the ledger up to that entry. Of two replicas that do
 * this at once, the later one sees the earlier one's reservation, so no lock is needed. A call that finds the rest of
 * a budget reserved gives its reservation back, and waits for running calls to end. Calls under other budgets pass it.
 */
export class Reservations {
  readonly #tenant: string;
  readonly #writer: LedgerWriter;
  readonly #reader: BalanceReader;
  readonly #waiting = new Set<Request>();
  #isGranting = false;
  /** How many pauses in a row have ended without news. */
  #pauses = 0;
  /** Whether a request or an entry has arrived since the present round began. */
  #hasNews = false;
  #endPause: (() => void) | undefined;
  /** The entry that holds the reservations that are being tried, and what to do when the balance has reached it. */
  #awaited: { number: number; decide(): void } | undefined;

  constructor(tenant: string, writer: LedgerWriter, reader: BalanceReader) {
    this.#tenant = tenant;
    this.#writer = writer;
    this.#reader = reader;
  }

  /** Resolves with the charge as it was recorded, once the call may start. Recording its end frees the reservation. */
  async reserve(reservation: Reservation, signal: AbortSignal): Promise<Charge> {
    signal.throwIfAborted();
    const progress = { progressAt: performance.now(), notBefore: 0 };
    const request = { ...reservation, ...progress, ...Promise.withResolvers<Charge>() };
    const giveUp = () => this.#refuse(request, signal.reason);
    signal.addEventListener("abort", giveUp);
    this.#waiting.add(request);
    if (this.#isGranting) this.#wake();
    else void this.#grantAll();
    try {
      return await request.promise;
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }

  /** Call it with each entry as soon as the balance counts it. */
  onEntry({ writer, number }: LedgerEntry): void {
    if (writer === this.#writer.name && number === this.#awaited?.number) this.#awaited.decide();
    this.#wake();
  }

  #wake(): void {
    this.#hasNews = true;
    this.#endPause?.();
  }

  async #grantAll(): Promise<void> {
    this.#isGranting = true;
    this.#pauses = 0;
    while (this.#waiting.size > 0) {
      try {
        await retry(() => this.#grantSome(), {
          timeoutMs: OUTAGE_TIMEOUT_MS,
          shouldRetry: (error) => !(error instanceof TurnpikeError || isFull(error)),
        });
      } catch (cause) {
        const error = cause instanceof TurnpikeError ? cause : cannotCharge(cause);
        for (const request of this.#waiting) this.#refuse(request, error);
      }
    }
    this.#isGranting = false;
  }

  /** Makes one round: grants what the budgets allow now, or else waits a little. */
  async #grantSome(): Promise<void> {
    if (this.#writer.failure) throw this.#writer.failure.error;
    this.#hasNews = false;
    const now = performance.now();
    // The balance that this replica knows may be old, so a "yes" has to be confirmed.
    const hopeful = this.#affordable([...this.#waiting].filter(({ notBefore }) => notBefore <= now));
    if (hopeful.length > 0) return this.#tryToReserve(hopeful);
    if (this.#waiting.size > 0 && !(await this.#pauseForNews())) await this.#reader.catchUp();
  }

  async #tryToReserve(requests: readonly Request[]): Promise<void> {
    const writer = this.#writer;
    const charges = new Map(requests.map((request) => [request, { ...request.charge, timeMs: Date.now() }]));
    const requested = new Map<string, Amount>();
    let number = 0;
    for (const [{ amount }, charge] of charges) {
      number = writer.start(charge, amount);
      for (const account of accountsOf(charge.origin?.key)) requested.set(account, add(amount, requested.get(account)));
    }
    // Deciding right at this entry leaves out what others have reserved after it, so of two rivals the first one wins.
    let affordable: Request[] | undefined;
    const isWanted = (request: Request) => this.#waiting.has(request);
    const decide = () => (affordable ??= this.#affordable(requests.filter(isWanted), requested));
    // The first read is an exception: the calls of an earlier release may be copied in after this entry.
    if (this.#reader.isLoaded) this.#awaited = { number, decide };
    try {
      const failure = await writer.flush();
      if (failure) throw failure.error;
      await this.#reader.reach(writer.storedSequence);
      const granted = decide().filter(isWanted);
      for (const request of granted) {
        this.#waiting.delete(request);
        request.resolve(charges.get(request) as Charge);
        charges.delete(request);
      }
      this.#noteProgress(granted);
    } finally {
      this.#awaited = undefined;
      for (const [request, charge] of charges) {
        void writer.end(charge, charge, request.amount);
        // The delay is random, so that replicas that got in each other's way do not do so again.
        request.notBefore = performance.now() + jitter(0, MAX_YIELD_MS);
      }
    }
  }

  /**
   * Returns the requests that fit beside what is spent and reserved, and refuses those that never will. `requested` is
   * what the balance already counts for these same requests.
   */
  #affordable(requests: readonly Request[], requested?: ReadonlyMap<string, Amount>): Request[] {
    const { balance } = this.#reader;
    const [nowMs, now] = [Date.now(), performance.now()];
    const calls = requests.flatMap((request) => {
      const budgets = request.budgets();
      const refusal = budgetSpent(this.#tenant, budgets, balance);
      if (refusal) this.#refuse(request, refusal);
      return refusal ? [] : { request, budgets, amount: request.amount };
    });
    const obstacles = allocate(calls, (budget) => {
      const reserved = balance.reserved(budget.account, nowMs, this.#writer.name);
      return add(balance.spent(budget, nowMs), subtract(reserved, requested?.get(budget.account)));
    });
    return calls.flatMap(({ request }, index) => {
      const account = obstacles[index]?.account;
      if (account === undefined) return request;
      request.obstacle = account;
      if (now - request.progressAt > STALL_TIMEOUT_MS) this.#refuse(request, budgetReserved(this.#tenant, account));
      return [];
    });
  }

  #noteProgress(granted: readonly Request[]): void {
    if (this.#waiting.size === 0) return;
    const accounts = new Set<string | undefined>(granted.flatMap(({ charge }) => accountsOf(charge.origin?.key)));
    const now = performance.now();
    for (const request of this.#waiting) if (accounts.has(request.obstacle)) request.progressAt = now;
    this.#pauses = 0;
  }

  /** Resolves with whether there was news before the pause was over. */
  async #pauseForNews(): Promise<boolean> {
    if (this.#hasNews) return true;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#endPause = resolve;
    using _ = setTimeout(resolve, backoffDelayMs(this.#pauses++, POLLING));
    await promise;
    return this.#hasNews;
  }

  #refuse(request: Request, error: unknown): void {
    if (this.#waiting.delete(request)) request.reject(error);
  }
}
