import { backoffDelayMs, retry } from "@turnpike/concurrency";
import type { Budget } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Amount, Balance, Charge } from "@turnpike/contracts/ledger";
import { isFull } from "@turnpike/nats";
import { add, subtract, ZERO } from "./amount.ts";
import { countAffordable, reservedIn, spentIn } from "./balance.ts";
import type { BalanceReader } from "./balance-reader.ts";
import { budgetReserved, budgetSpent, cannotCharge } from "./errors.ts";
import type { LedgerWriter } from "./writer.ts";

/** Long enough for a NATS cluster to elect a leader twice. */
const OUTAGE_TIMEOUT_MS = 20_000;
/** The waiting calls are refused once none of them has been able to start for this long. */
const STALL_TIMEOUT_MS = 180_000;
/** While calls wait, the ledger is read at these intervals, to find what other replicas have released. */
const POLLING = { initialDelayMs: 10, maxDelayMs: 200 };

interface Request extends PromiseWithResolvers<Charge> {
  readonly charge: Charge;
  readonly amount: Amount;
}

interface Dependencies {
  readonly tenant: string;
  readonly writer: LedgerWriter;
  readonly reader: BalanceReader;
  /** Read at each use, because the config may change while calls wait. */
  budget(): Budget | undefined;
}

/**
 * Lets one tenant's calls start, in order, as its budget allows.
 *
 * A replica first writes what it wants to reserve, and then reads the ledger up to that entry. Of two replicas that do
 * this at once, the later one sees the earlier one's reservation, so no lock is needed. A call that finds the rest of
 * the budget reserved gives its reservation back, and waits for running calls to end.
 */
export class Reservations {
  readonly #dependencies: Dependencies;
  readonly #waiting = new Set<Request>();
  /** What this replica's running calls have reserved. */
  #held = ZERO;
  #isGranting = false;
  /** How many rounds in a row have granted nothing. */
  #pauses = 0;
  #progressAt = 0;
  #wake: (() => void) | undefined;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** Resolves with the charge as it was recorded, once the call may start. The caller then calls `release`. */
  async reserve(charge: Charge, amount: Amount, signal: AbortSignal): Promise<Charge> {
    signal.throwIfAborted();
    const request = { charge, amount, ...Promise.withResolvers<Charge>() };
    const giveUp = () => this.#refuse(request, signal.reason);
    signal.addEventListener("abort", giveUp);
    this.#waiting.add(request);
    if (!this.#isGranting) void this.#grantAll();
    try {
      return await request.promise;
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }

  release(amount: Amount): void {
    this.#held = subtract(this.#held, amount);
    this.#wake?.();
  }

  async #grantAll(): Promise<void> {
    this.#isGranting = true;
    this.#noteProgress();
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

  /** Makes one round: grants what the budget allows now, or else waits a little. */
  async #grantSome(): Promise<void> {
    const { writer, reader } = this.#dependencies;
    if (writer.failure) throw writer.failure.error;
    // The balance that this replica knows may be old, so only a "no" needs a second look.
    let hopeful = this.#affordable([...this.#waiting], reader.balance);
    if (hopeful.length === 0) hopeful = this.#affordable([...this.#waiting], await reader.catchUp());
    if (hopeful.length > 0 && (await this.#tryToReserve(hopeful)) > 0) return this.#noteProgress();
    if (performance.now() - this.#progressAt > STALL_TIMEOUT_MS) throw budgetReserved(this.#dependencies.tenant);
    await this.#pause();
  }

  #noteProgress(): void {
    this.#pauses = 0;
    this.#progressAt = performance.now();
  }

  /** Returns how many of the requests were granted. */
  async #tryToReserve(requests: readonly Request[]): Promise<number> {
    const { writer, reader } = this.#dependencies;
    const charges = new Map(requests.map((request) => [request, { ...request.charge, timeMs: Date.now() }]));
    for (const [{ amount }, charge] of charges) writer.start(charge, amount);
    try {
      const failure = await writer.flush();
      if (failure) throw failure.error;
      const { storedNumber } = writer;
      const balance = await reader.catchUp();
      const { number = 0, reserved = ZERO } = balance.writers.find(({ name }) => name === writer.name) ?? {};
      // A NATS leader that has been cut off answers for some seconds more, without the newest messages.
      if (number < storedNumber) throw new Error("the ledger that it serves lacks an entry that it has stored");
      // This replica's own entry counts the requests already.
      const requested = requests.reduce((sum, { amount }) => add(sum, amount), ZERO);
      const own = subtract(reserved, requested);
      const stillWanted = requests.filter((request) => this.#waiting.has(request));
      const granted = this.#affordable(stillWanted, balance, own);
      for (const request of granted) {
        this.#held = add(this.#held, request.amount);
        this.#waiting.delete(request);
        request.resolve(charges.get(request) as Charge);
        charges.delete(request);
      }
      return granted.length;
    } finally {
      for (const [{ amount }, charge] of charges) void writer.end(charge, charge, amount);
    }
  }

  /** The first requests that fit beside what is spent and reserved. Throws `budget_spent`. */
  #affordable(requests: Request[], balance: Balance, ownReserved = this.#held): Request[] {
    const { tenant, writer } = this.#dependencies;
    const budget = this.#dependencies.budget();
    if (!budget) return requests;
    const refusal = budgetSpent(tenant, budget, balance);
    if (refusal) throw refusal;
    const nowMs = Date.now();
    const others = reservedIn({ writers: balance.writers.filter(({ name }) => name !== writer.name) }, nowMs);
    const used = add(add(spentIn(balance, budget, nowMs), others), ownReserved);
    return requests.slice(0, countAffordable(budget, used, requests));
  }

  /** The delay is random, so that two replicas that got in each other's way do not do so again. */
  #pause(): Promise<void> {
    if (this.#waiting.size === 0) return Promise.resolve();
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, backoffDelayMs(this.#pauses++, POLLING));
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #refuse(request: Request, error: unknown): void {
    if (this.#waiting.delete(request)) request.reject(error);
  }
}
