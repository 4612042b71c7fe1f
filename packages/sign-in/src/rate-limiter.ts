import { takeToken } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import { LRUCache } from "lru-cache";

/** A token bucket for each of many names, in this replica's memory. */
export class RateLimiter {
  readonly #perMinute: number;
  readonly #fullMs = new LRUCache<string, number>({ max: 10_000 });

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  /** Throws `rate_limited` if the name's bucket is empty. */
  take(name = ""): void {
    const { fullMs, waitMs } = takeToken(this.#fullMs.get(name) ?? 0, this.#perMinute, Date.now());
    if (waitMs <= 0) return void this.#fullMs.set(name, fullMs);
    const message = "There have been too many attempts to sign in. Try again shortly.";
    throw new TurnpikeError("exhausted", "rate_limited", message, { retryAfterMs: waitMs });
  }
}

/** For what anybody may ask and what costs a write or a call: a limit for each address, and one for all together. */
export class AnonymousLimiter {
  readonly #byAddress = new RateLimiter(120);
  readonly #overall = new RateLimiter(1200);

  take(address: string | undefined): void {
    this.#byAddress.take(address);
    this.#overall.take();
  }
}
