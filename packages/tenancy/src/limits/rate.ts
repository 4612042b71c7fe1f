import { hash } from "node:crypto";
import { takeToken } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import { RateBucket } from "@turnpike/contracts/tenant";
import type { Bus } from "@turnpike/event-store";
import { SharedValue } from "@turnpike/nats";
import { TENANT_ACCOUNT } from "../ledger/budget.ts";
import { describeAccount } from "../ledger/wording.ts";

export interface Rate {
  /** A caller's name, or `TENANT_ACCOUNT`. */
  readonly account: string;
  readonly perMinute: number;
}

/** Limits the rate of requests with a token bucket for each tenant and each caller, which all replicas share. */
export class RateLimiter {
  readonly #bus: Bus;
  readonly #buckets = new Map<string, SharedValue<RateBucket>>();

  constructor(bus: Bus) {
    this.#bus = bus;
  }

  /** Takes a token from each bucket in turn, or throws `rate_limited`. A refusal takes none from the later buckets. */
  async take(tenant: string, rates: readonly Rate[]): Promise<void> {
    // Other replicas only ever take tokens. So if a bucket was last seen empty, a request is refused without NATS.
    for (const rate of rates) {
      const { waitMs } = takeToken(this.#bucket(tenant, rate).value.fullMs, rate.perMinute, Date.now());
      if (waitMs > 0) throw rateLimited(tenant, rate, waitMs);
    }
    for (const rate of rates) {
      let retryAfterMs = 0;
      await this.#bucket(tenant, rate).change((found) => {
        // The clock is read at each try. To an old reading, what others have stored since would look like a clock step.
        const { fullMs, waitMs } = takeToken(found.fullMs, rate.perMinute, Date.now());
        retryAfterMs = waitMs;
        return waitMs > 0 ? found : { fullMs };
      });
      if (retryAfterMs > 0) throw rateLimited(tenant, rate, retryAfterMs);
    }
  }

  #bucket(tenant: string, { account }: Rate): SharedValue<RateBucket> {
    const id = `${tenant}/${account}`;
    let bucket = this.#buckets.get(id);
    if (!bucket) {
      // A caller's name may not be safe in a subject.
      const [kind, key] =
        account === TENANT_ACCOUNT ? ["rate", tenant] : ["caller-rate", hash("sha256", id, "base64url")];
      bucket = new SharedValue(this.#bus.nats, kind, key, RateBucket);
      this.#buckets.set(id, bucket);
    }
    return bucket;
  }
}

function rateLimited(tenant: string, { account, perMinute }: Rate, retryAfterMs: number): TurnpikeError {
  const message = `${describeAccount(tenant, account)} may make ${perMinute} requests a minute. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
  return new TurnpikeError("exhausted", "rate_limited", message, { retryAfterMs });
}
