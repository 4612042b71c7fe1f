import { lazy, retry } from "@turnpike/concurrency";
import { type CallerLimits, type Config, limitsOf } from "@turnpike/config";
import type { Attempt, Candidate } from "@turnpike/contracts/attempt";
import type { Amount, CallOrigin, Charge, LedgerEntry } from "@turnpike/contracts/ledger";
import type { BudgetStatus } from "@turnpike/contracts/tenant";
import { type Bus, followLedger } from "@turnpike/event-store";
import { isOutage } from "@turnpike/nats";
import type { Callers } from "../callers.ts";
import { add, amountOf, ZERO } from "./amount.ts";
import { backfillLedger } from "./backfill.ts";
import { BalanceReader } from "./balance-reader.ts";
import { type AccountBudget, isReached, stateOf, TENANT_ACCOUNT } from "./budget.ts";
import { chargeOf } from "./charge.ts";
import { budgetSpent, cannotCharge } from "./errors.ts";
import { Reservations } from "./reservations.ts";
import { hasChangedState, statusOf } from "./status.ts";
import { LedgerWriter } from "./writer.ts";

/** While NATS refuses entries, this many charges of a tenant may wait in memory. Further calls are refused. */
const MAX_UNWRITTEN_CHARGES = 100_000;
/** Long enough for a NATS cluster to elect a leader. */
const DRAIN_TIMEOUT_MS = 8000;
/** How much of the ledger a new replica may have to read before it decides on a budget. */
const CHARGES_PER_SNAPSHOT = 256;

/** A request to a provider that is about to be made. */
interface PlannedAttempt {
  readonly origin: CallOrigin;
  readonly candidate: Candidate;
  /** What `budgetsOf` gave for the origin's key. */
  readonly budgets: readonly AccountBudget[];
  /** The most that it can use. This is asked only under a budget. */
  worstCase(): Pick<Attempt, "usage" | "costUsd">;
  /** Ends the wait for the budget. */
  readonly signal: AbortSignal;
}

export interface OpenCharge {
  /** Records what the request used. After it resolves, the charge is in line with this process's commits. */
  close(attempt: Attempt): Promise<void>;
}

export interface LedgerListener {
  /** A charge of this process has taken a budget to its warning or to its end. */
  onAlert(status: BudgetStatus): void;
  onError(error: unknown): void;
}

/** What this process keeps of one tenant's ledger. The parts that budgets need are made at the first use of one. */
interface TenantLedger {
  readonly writer: LedgerWriter;
  budgeting?: { readonly reader: BalanceReader; readonly reservations: Reservations };
}

const NO_BUDGETS: readonly AccountBudget[] = [];

/** Records every request to a provider, and keeps each tenant and each caller within its budget by that record. */
export class Ledger {
  readonly #config: () => Config;
  readonly #bus: Bus;
  readonly #callers: Pick<Callers, "limitsOf">;
  readonly #listener: LedgerListener;
  readonly #tenants = new Map<string, TenantLedger>();
  /** After an upgrade, a budget must not decide before it has counted the earlier release's calls. */
  readonly #backfill = lazy(() => backfillLedger(this.#bus));

  constructor(config: () => Config, bus: Bus, callers: Pick<Callers, "limitsOf">, listener: LedgerListener) {
    this.#config = config;
    this.#bus = bus;
    this.#callers = callers;
    this.#listener = listener;
  }

  /**
   * The budgets that a caller's calls are under now: its own, and then its tenant's. It answers at once for a caller that
   * this replica knows, and may otherwise reject with `ledger_unavailable`.
   */
  budgetsOf(tenant: string, key: string): readonly AccountBudget[] | Promise<readonly AccountBudget[]> {
    const limits = this.#callers.limitsOf(tenant, key);
    if (!(limits instanceof Promise)) return this.budgetsUnder(tenant, key, limits);
    return limits.then(
      (found) => this.budgetsUnder(tenant, key, found),
      (cause: unknown) => Promise.reject(cannotCharge(cause)),
    );
  }

  /** Like `budgetsOf`, for a caller whose limits are at hand. */
  budgetsUnder(tenant: string, key: string, { budget: own }: CallerLimits): readonly AccountBudget[] {
    const shared = limitsOf(this.#config(), tenant).budget;
    if (!own && !shared) return NO_BUDGETS;
    return [own && { ...own, account: key }, shared && { ...shared, account: TENANT_ACCOUNT }].filter((one) => !!one);
  }

  /**
   * Opens a charge for a request that may then be sent. Under a budget, it waits until the worst case is reserved in
   * the log. It throws `budget_spent`, `budget_reserved`, `storage_full` or `ledger_unavailable` if the request must not be sent.
   */
  open(tenant: string, planned: PlannedAttempt): OpenCharge | Promise<OpenCharge> {
    const { origin, candidate, budgets, worstCase, signal } = planned;
    const { writer } = this.#tenant(tenant);
    const charge = chargeOf(tenant, origin, Date.now(), { candidate });
    const opened = (started: Charge, reserved: Amount): OpenCharge => ({
      close: (attempt) => writer.end(started, chargeOf(tenant, origin, started.timeMs, attempt), reserved),
    });
    if (budgets.length > 0) {
      const amount = amountOf(worstCase());
      const limits = { budget: budgets.find(({ account }) => account !== TENANT_ACCOUNT) };
      const reservation = { charge, amount, budgets: () => this.budgetsUnder(tenant, origin.key, limits) };
      const { reservations } = this.#budgeting(tenant);
      return reservations.reserve(reservation, signal).then((started) => opened(started, amount));
    }
    if (writer.failure && writer.backlog > MAX_UNWRITTEN_CHARGES) throw cannotCharge(writer.failure.error);
    writer.start(charge, ZERO);
    return opened(charge, ZERO);
  }

  /** Throws `budget_spent`, so that new work is refused before anything is done for it. Without a budget it does no I/O. */
  async requireBudget(tenant: string, key: string): Promise<void> {
    await this.requireUnspent(tenant, await this.budgetsOf(tenant, key));
  }

  /** Like `requireBudget`, for budgets that are at hand. It returns no promise while they are far from their end. */
  requireUnspent(tenant: string, budgets: readonly AccountBudget[]): Promise<void> | undefined {
    if (budgets.length === 0) return undefined;
    const { reader } = this.#budgeting(tenant);
    const { balance, isLoaded } = reader;
    const nowMs = Date.now();
    const mayBeSpent = (budget: AccountBudget) =>
      isReached(budget, add(balance.spent(budget, nowMs), balance.reserved(budget.account, nowMs)));
    return isLoaded && !budgets.some(mayBeSpent) ? undefined : refuseIfSpent(tenant, budgets, reader);
  }

  /** The present state of some of a tenant's budgets. `people` has the display names of those that are people's. */
  async statusesOf(
    tenant: string,
    budgets: readonly AccountBudget[],
    people?: ReadonlyMap<string, string>,
  ): Promise<BudgetStatus[]> {
    if (budgets.length === 0) return [];
    // A caller may ask right after an answer whose charge still waits for the disk.
    await this.#tenant(tenant).writer.flush();
    const balance = await this.#budgeting(tenant).reader.catchUp();
    const nowMs = Date.now();
    return budgets.map((one) => statusOf(tenant, one, balance.spent(one, nowMs), nowMs, people?.get(one.account)));
  }

  /**
   * Of the budgets that have reached their warning, the one that is nearest its end. It goes by what this replica has
   * heard, and returns a promise only until the replica has first read the tenant's ledger.
   */
  warningOf(
    tenant: string,
    budgets: readonly AccountBudget[],
  ): BudgetStatus | undefined | Promise<BudgetStatus | undefined> {
    if (budgets.length === 0) return undefined;
    const { reader } = this.#budgeting(tenant);
    if (!reader.isLoaded) return reader.catchUp().then(() => this.warningOf(tenant, budgets));
    const nowMs = Date.now();
    return budgets
      .filter((budget) => stateOf(budget, reader.balance.spent(budget, nowMs)) !== "ok")
      .map((budget) => statusOf(tenant, budget, reader.balance.spent(budget, nowMs), nowMs))
      .sort((one, other) => other.share - one.share)[0];
  }

  /** A reader that is not used for budgets, and only keeps the snapshot of a tenant's balance recent. */
  openReader(tenant: string, chargesPerSnapshot: number): BalanceReader {
    const { onError } = this.#listener;
    return new BalanceReader(this.#bus, tenant, { chargesPerSnapshot, backfill: this.#backfill, onError });
  }

  /** Resolves when the charges so far are stored, or else with the error that holds some of them up. */
  async flush(): Promise<{ error: unknown } | undefined> {
    return (await Promise.all(this.#tenants.values().map(({ writer }) => writer.flush()))).find(Boolean);
  }

  /** For a service that is stopping. It outlasts a short outage, and reports the charges that it has to give up on. */
  async drain(): Promise<void> {
    const flushOrThrow = async () => {
      const failure = await this.flush();
      if (failure) throw failure.error;
    };
    await retry(flushOrThrow, { timeoutMs: DRAIN_TIMEOUT_MS, shouldRetry: isOutage }).catch((cause: unknown) => {
      this.#listener.onError(
        new Error("The process is stopping, and the charges that wait in its memory are lost.", { cause }),
      );
    });
  }

  #tenant(tenant: string): TenantLedger {
    const known = this.#tenants.get(tenant);
    if (known) return known;
    const created = { writer: new LedgerWriter(this.#bus.nats, tenant, this.#listener.onError) };
    this.#tenants.set(tenant, created);
    return created;
  }

  #budgeting(tenant: string): NonNullable<TenantLedger["budgeting"]> {
    const known = this.#tenant(tenant);
    if (known.budgeting) return known.budgeting;
    const reader: BalanceReader = new BalanceReader(this.#bus, tenant, {
      chargesPerSnapshot: CHARGES_PER_SNAPSHOT,
      backfill: this.#backfill,
      onError: this.#listener.onError,
      onEntry: (entry) => {
        reservations.onEntry(entry);
        // Every replica reads each entry, but only its writer reports it, so an alert is raised once.
        if (entry.writer === known.writer.name && entry.ended.length > 0) this.#alert(tenant, reader, entry);
      },
    });
    const reservations = new Reservations(tenant, known.writer, reader);
    followLedger(this.#bus.nats, tenant, (entry) => reader.hear(entry));
    known.budgeting = { reader, reservations };
    return known.budgeting;
  }

  #alert(tenant: string, { balance }: BalanceReader, entry: LedgerEntry): void {
    const budgets = new Map<string, AccountBudget>();
    for (const key of new Set(entry.ended.map(({ origin }) => origin?.key ?? ""))) {
      // The caller was looked up for its call. If that has to be done again, it is unknown, and has no budget of its own.
      const limits = this.#callers.limitsOf(tenant, key);
      if (limits instanceof Promise) limits.catch(() => {});
      const found = this.budgetsUnder(tenant, key, limits instanceof Promise ? {} : limits);
      for (const budget of found) budgets.set(budget.account, budget);
    }
    const nowMs = Date.now();
    for (const budget of budgets.values()) {
      if (!hasChangedState(budget, balance, entry, nowMs)) continue;
      this.#listener.onAlert(statusOf(tenant, budget, balance.spent(budget, nowMs), nowMs));
    }
  }
}

/** A sum only grows within its period, so a refusal needs no read. While NATS is away, the reservation decides. */
async function refuseIfSpent(tenant: string, budgets: readonly AccountBudget[], reader: BalanceReader): Promise<void> {
  const refusal =
    budgetSpent(tenant, budgets, reader.balance) ??
    budgetSpent(tenant, budgets, await reader.catchUp().catch(() => reader.balance));
  if (refusal) throw refusal;
}
