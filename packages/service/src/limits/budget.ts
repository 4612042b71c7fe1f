import type { Budget } from "@turnpike/config";
import type { Attempt } from "@turnpike/contracts/attempt";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Event } from "@turnpike/contracts/event";
import { PeriodSpend } from "@turnpike/contracts/tenant";
import { type Bus, Register } from "@turnpike/log";

/** What each tenant with a budget has spent in the current period, over all replicas. */
export class Budgets {
  readonly #bus: Bus;
  readonly #registers = new Map<string, Register<PeriodSpend>>();

  constructor(bus: Bus) {
    this.#bus = bus;
  }

  /** Adds the model calls that the events record. */
  async count(tenant: string, budget: Budget, events: readonly Event[]): Promise<void> {
    let [usd, tokens] = [0, 0];
    for (const { usage, costUsd = 0 } of events.flatMap(attemptsOf)) {
      usd += costUsd;
      tokens += (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0);
    }
    if (usd === 0 && tokens === 0) return;
    await this.#register(tenant).change((stored) => {
      const spent = currentSpend(stored, budget, Date.now());
      return { ...spent, usd: spent.usd + usd, tokens: spent.tokens + tokens };
    });
  }

  async spent(tenant: string, budget: Budget): Promise<PeriodSpend> {
    return currentSpend(await this.#register(tenant).read(), budget, Date.now());
  }

  /** Throws `budget_spent`. A sum only grows within its period, so a refusal needs no I/O. */
  async require(tenant: string, budget: Budget): Promise<void> {
    const register = this.#register(tenant);
    refuseIfSpent(tenant, budget, register.value);
    // While NATS is away, the last sum that was seen stands.
    refuseIfSpent(tenant, budget, await register.read().catch(() => register.value));
  }

  /** Resolves when what has been counted is stored. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.#registers.values().map((register) => register.read()));
  }

  #register(tenant: string): Register<PeriodSpend> {
    const register = this.#registers.get(tenant) ?? new Register(this.#bus.nats, "spend", tenant, PeriodSpend);
    this.#registers.set(tenant, register);
    return register;
  }
}

function attemptsOf({ kind }: Event): Attempt[] {
  if (kind?.$case === "modelCalled") return kind.value.attempts;
  return kind?.$case === "stageDecided" ? (kind.value.decision?.judgeAttempts ?? []) : [];
}

/** The stored sums, unless their period began before this one. A replica whose clock is behind keeps a later one. */
export function currentSpend(stored: PeriodSpend, { per }: Budget, nowMs: number): PeriodSpend {
  const date = new Date(Math.max(nowMs, stored.startMs));
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
  const [startMs, endMs] =
    per === "day"
      ? [Date.UTC(year, month, day), Date.UTC(year, month, day + 1)]
      : [Date.UTC(year, month), Date.UTC(year, month + 1)];
  return { ...(stored.startMs < startMs ? { usd: 0, tokens: 0 } : stored), startMs, endMs };
}

function refuseIfSpent(tenant: string, budget: Budget, stored: PeriodSpend): void {
  const nowMs = Date.now();
  const { usd, tokens, endMs } = currentSpend(stored, budget, nowMs);
  const isOutOfMoney = usd >= (budget.usd ?? Infinity);
  if (!isOutOfMoney && tokens < (budget.tokens ?? Infinity)) return;
  const amount = isOutOfMoney ? `$${budget.usd}` : `${budget.tokens} tokens`;
  const renewal = new Date(endMs).toISOString().slice(0, 10);
  const message = `Tenant "${tenant}" has spent its budget of ${amount} a ${budget.per}. It renews on ${renewal}, UTC.`;
  throw new TurnpikeError("exhausted", "budget_spent", message, { retryAfterMs: endMs - nowMs });
}
