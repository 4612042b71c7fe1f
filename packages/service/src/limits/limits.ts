import { type Config, limitsOf } from "@turnpike/config";
import type { BudgetStatus } from "@turnpike/contracts/tenant";
import type { Bus } from "@turnpike/log";
import type { Logger } from "pino";
import { Backlog } from "./backlog.ts";
import { Budgets } from "./budget.ts";
import { Rates } from "./rate.ts";

/** What each tenant may ask for. For a tenant without a rate limit or a budget, none of it does I/O. */
export class Limits {
  readonly #config: () => Config;
  readonly #backlog: Backlog;
  readonly #budgets: Budgets;
  readonly #rates: Rates;

  constructor(config: () => Config, bus: Bus, logger: Logger) {
    this.#config = config;
    this.#backlog = new Backlog(bus.inbox);
    this.#budgets = new Budgets(bus);
    this.#rates = new Rates(bus);
    // Every model call is recorded in a commit, whichever service made it and for whatever purpose.
    bus.log.onAppend(({ tenant, events }) => {
      const { budget } = limitsOf(config(), tenant);
      if (!budget) return;
      this.#budgets.count(tenant, budget, events).catch((err: unknown) => {
        logger.error({ err, tenant }, "a model call could not be counted against its budget");
      });
    });
  }

  /** Lets in one request for new work, or throws `budget_spent` or `rate_limited`. Every way in calls it. */
  async admit(tenant: string): Promise<void> {
    const { budget, requestsPerMinute } = limitsOf(this.#config(), tenant);
    if (budget) await this.#budgets.require(tenant, budget);
    if (requestsPerMinute) await this.#rates.take(tenant, requestsPerMinute);
  }

  /** Takes a place in the inbox for a message that has been let in, or throws `overloaded`. */
  reserve(tenant: string): Promise<void> {
    return this.#backlog.admit(tenant, this.#config().runtime.maxQueued);
  }

  /** Call with the inbox sequence of each message that is stored. */
  stored(sequence: number): void {
    this.#backlog.stored(sequence);
  }

  /** Throws `budget_spent`. Work that was let in earlier calls it before each model call. */
  requireBudget(tenant: string): Promise<void> | undefined {
    const { budget } = limitsOf(this.#config(), tenant);
    return budget ? this.#budgets.require(tenant, budget) : undefined;
  }

  async budgetStatus(tenant: string): Promise<BudgetStatus> {
    const { budget } = limitsOf(this.#config(), tenant);
    const spent = budget ? await this.#budgets.spent(tenant, budget) : undefined;
    return { tenant, spent, maxUsd: budget?.usd, maxTokens: budget?.tokens };
  }

  /** A service that makes model calls waits for this when it stops. */
  settle(): Promise<void> {
    return this.#budgets.settle();
  }
}
