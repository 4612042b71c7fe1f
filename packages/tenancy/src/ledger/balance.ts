import { isInForce } from "@turnpike/concurrency";
import type { Budget } from "@turnpike/config";
import type { Amount, BalanceSnapshot, LedgerEntry } from "@turnpike/contracts/ledger";
import { add, amountOf, DAY_MS, isZero, ZERO } from "./amount.ts";
import { type AccountBudget, accountsOf, periodOf, TENANT_ACCOUNT } from "./budget.ts";

/** A writer with running calls writes an entry at least this often. */
export const HEARTBEAT_MS = 3000;
/** A writer that has been silent for this long is taken to be dead, and what it reserved is free again. */
export const RESERVATION_TTL_MS = 15_000;
/** A writer's repeated entry is recognised for this long. */
const WRITER_KEPT_MS = 32 * DAY_MS;
/**
 * How many days, and how many months, are kept. A budget needs only the present one. The others keep a few entries from
 * a clock that is wrong from pushing it out.
 */
const KEPT_PERIODS = 3;
const KINDS_OF_PERIOD = ["day", "month"] as const;

interface Period extends Pick<Budget, "per"> {
  readonly startMs: number;
  readonly endMs: number;
  /** The sequence of the newest entry that was charged to it. */
  sequence: number;
  readonly spent: Map<string, Amount>;
}

interface Writer {
  readonly number: number;
  readonly timeMs: number;
  readonly reserved: Map<string, Amount>;
}

const holds = ({ startMs, endMs }: Period, timeMs: number) => timeMs >= startMs && timeMs < endMs;

/**
 * What budgets need to know of a tenant's ledger: what each account has spent, and what running calls have reserved.
 * It is changed in place, so an entry costs the same however many accounts there are.
 */
export class Balance {
  /** The log's sequence of the newest entry that is counted. */
  sequence = 0;
  #periods: Period[] = [];
  readonly #writers = new Map<string, Writer>();
  /** Those of the writers that have reserved anything. */
  readonly #reserving = new Map<string, Writer>();

  static from({ sequence, accounts, periods, writers }: BalanceSnapshot): Balance {
    const balance = new Balance();
    balance.sequence = sequence;
    balance.#periods = periods.map(({ isMonth, startMs, sequence, accountIndexes, nanoUsd, tokens }) => {
      const per = isMonth ? "month" : "day";
      const spent = new Map<string, Amount>();
      for (const [at, index] of accountIndexes.entries()) {
        spent.set(accounts[index] ?? "", { nanoUsd: nanoUsd[at] ?? 0, tokens: tokens[at] ?? 0 });
      }
      return { per, ...periodOf({ per }, startMs), sequence, spent };
    });
    for (const { name, number, timeMs, reserved } of writers) {
      const amounts = new Map(reserved.map(({ key, amount = ZERO }) => [key, amount]));
      balance.#setWriter(name, { number, timeMs, reserved: amounts });
    }
    return balance;
  }

  toSnapshot(generation: number): BalanceSnapshot {
    const indexes = new Map<string, number>();
    const indexOf = (account: string) => indexes.get(account) ?? indexes.set(account, indexes.size).size - 1;
    const periods = this.#periods.map(({ per, startMs, sequence, spent }) => ({
      ...{ isMonth: per === "month", startMs, sequence },
      accountIndexes: Array.from(spent.keys(), indexOf),
      nanoUsd: Array.from(spent.values(), ({ nanoUsd }) => nanoUsd),
      tokens: Array.from(spent.values(), ({ tokens }) => tokens),
    }));
    const writers = Array.from(this.#writers, ([name, { number, timeMs, reserved }]) => {
      return { name, number, timeMs, reserved: Array.from(reserved, ([key, amount]) => ({ key, amount })) };
    });
    return { generation, sequence: this.sequence, accounts: [...indexes.keys()], periods, writers };
  }

  /** How many accounts its largest period has. */
  get size(): number {
    return Math.max(0, ...this.#periods.map(({ spent }) => spent.size));
  }

  /** Adds the next entry of the ledger, which was written at `timeMs`. Returns false if it repeats an earlier one. */
  apply(entry: LedgerEntry, sequence: number, timeMs: number): boolean {
    this.sequence = sequence;
    const earlier = this.#writers.get(entry.writer);
    if (earlier && earlier.number >= entry.number) return false;
    if (!earlier) this.#forgetWritersBefore(timeMs - WRITER_KEPT_MS);
    for (const charge of entry.ended) {
      const [amount, accounts] = [amountOf(charge), accountsOf(charge.origin?.key)];
      for (const per of KINDS_OF_PERIOD) {
        const period = this.#find(per, charge.timeMs) ?? this.#begin(per, charge.timeMs, timeMs);
        period.sequence = sequence;
        for (const account of accounts) period.spent.set(account, add(amount, period.spent.get(account)));
      }
    }
    const reserved = earlier?.reserved ?? new Map<string, Amount>();
    for (const { key, amount = ZERO } of [{ key: TENANT_ACCOUNT, amount: entry.reserved }, ...entry.reservedByKey]) {
      if (isZero(amount)) reserved.delete(key);
      else reserved.set(key, amount);
    }
    this.#setWriter(entry.writer, { number: entry.number, timeMs, reserved });
    return true;
  }

  /** What the account's calls that began in the budget's current period have cost. */
  spent({ account, per }: AccountBudget, nowMs: number): Amount {
    return this.#find(per, nowMs)?.spent.get(account) ?? ZERO;
  }

  /** What the writers that are still alive have reserved in an account. The one that asks knows that it is alive. */
  reserved(account: string, nowMs: number, ownWriter?: string): Amount {
    let sum = ZERO;
    for (const [name, { timeMs, reserved }] of this.#reserving) {
      const isAlive = name === ownWriter || isInForce(timeMs + RESERVATION_TTL_MS, RESERVATION_TTL_MS, nowMs);
      if (isAlive) sum = add(sum, reserved.get(account));
    }
    return sum;
  }

  #find(per: Budget["per"], timeMs: number): Period | undefined {
    return this.#periods.find((period) => period.per === per && holds(period, timeMs));
  }

  /** Makes room by dropping the period that was charged longest ago, but never the one that the entry was written in. */
  #begin(per: Budget["per"], chargeMs: number, entryMs: number): Period {
    const alike = this.#periods.filter((period) => period.per === per);
    if (alike.length >= KEPT_PERIODS) {
      const [oldest] = alike.filter((period) => !holds(period, entryMs)).sort((a, b) => a.sequence - b.sequence);
      this.#periods = this.#periods.filter((period) => period !== oldest);
    }
    const period = { per, ...periodOf({ per }, chargeMs), sequence: 0, spent: new Map() };
    this.#periods.push(period);
    return period;
  }

  #setWriter(name: string, writer: Writer): void {
    this.#writers.set(name, writer);
    if (writer.reserved.size > 0) this.#reserving.set(name, writer);
    else this.#reserving.delete(name);
  }

  #forgetWritersBefore(oldestMs: number): void {
    for (const [name, { timeMs }] of this.#writers) {
      if (timeMs >= oldestMs) continue;
      this.#writers.delete(name);
      this.#reserving.delete(name);
    }
  }
}
