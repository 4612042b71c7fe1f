import { type CallerLimits, type Config, limitsOf } from "@turnpike/config";
import type { Bus } from "@turnpike/event-store";
import type { Callers } from "../callers.ts";
import { TENANT_ACCOUNT } from "../ledger/budget.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { InboxLimiter } from "./inbox-limiter.ts";
import { RateLimiter } from "./rate.ts";

/** Enforces the limits of tenants and callers. Without a rate limit or a budget, `admit` does no I/O. */
export class Limits {
  readonly #config: () => Config;
  readonly #backlog: InboxLimiter;
  readonly #callers: Callers;
  readonly #ledger: Ledger;
  readonly #rates: RateLimiter;

  constructor(config: () => Config, bus: Bus, callers: Callers, ledger: Ledger) {
    this.#config = config;
    this.#backlog = new InboxLimiter(bus.inbox);
    this.#callers = callers;
    this.#ledger = ledger;
    this.#rates = new RateLimiter(bus);
  }

  /**
   * Admits one request for new work, or throws `budget_spent` or `rate_limited`. Every entry point calls it. `key` is the
   * caller that the work is charged to, or empty for a chat's sender.
   */
  async admit(tenant: string, key: string): Promise<void> {
    const found = this.#callers.limitsOf(tenant, key);
    const own = found instanceof Promise ? await found : found;
    const checking = this.#ledger.requireUnspent(tenant, this.#ledger.budgetsUnder(tenant, key, own));
    if (checking) await checking;
    return this.#count(tenant, key, own);
  }

  /** Applies only the rate limits, for work that can be done without spending anything. */
  async countRequest(tenant: string, key: string): Promise<void> {
    await this.#count(tenant, key, await this.#callers.limitsOf(tenant, key));
  }

  /** The caller's own limit comes first, so that the requests that it refuses take nothing from the rest of the tenant. */
  #count(tenant: string, key: string, { requestsPerMinute: own }: CallerLimits): Promise<void> | undefined {
    const shared = limitsOf(this.#config(), tenant).requestsPerMinute;
    if (!own && !shared) return undefined;
    return this.#rates.take(tenant, [
      ...(own ? [{ account: key, perMinute: own }] : []),
      ...(shared ? [{ account: TENANT_ACCOUNT, perMinute: shared }] : []),
    ]);
  }

  /** Reserves a slot in the inbox for a message that has been admitted, or throws `overloaded`. */
  reserve(tenant: string): Promise<void> {
    return this.#backlog.admit(tenant, this.#config().runtime.maxQueued);
  }

  /** Call with the inbox sequence of each message that is stored. */
  stored(sequence: number): void {
    this.#backlog.stored(sequence);
  }
}
