import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { takeToken } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import { LRUCache } from "lru-cache";
import proxyAddress from "proxy-addr";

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

/** The nearest address that is not a trusted proxy's, of the connection and then of `X-Forwarded-For`. */
export function clientAddress(request: IncomingMessage, trustedProxies: string[]): string | undefined {
  // The header may hold any text, of any length.
  return proxyAddress.all(request, trustedProxies).findLast((address) => isIP(address) && address.length <= 45);
}
