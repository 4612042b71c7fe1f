import { takeToken } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import { RateBucket } from "@turnpike/contracts/tenant";
import type { Bus } from "@turnpike/event-store";
import { SharedValue } from "@turnpike/nats";

/** Limits the rate of each tenant's requests with one token bucket, which all replicas share. */
export class TenantRateLimiter {
  readonly #bus: Bus;
  readonly #buckets = new Map<string, SharedValue<RateBucket>>();

  constructor(bus: Bus) {
    this.#bus = bus;
  }

  async take(tenant: string, perMinute: number): Promise<void> {
    const bucket = this.#buckets.get(tenant) ?? new SharedValue(this.#bus.nats, "rate", tenant, RateBucket);
    this.#buckets.set(tenant, bucket);
    const nowMs = Date.now();
    const waitMs = ({ fullMs }: RateBucket) => takeToken(fullMs, perMinute, nowMs).waitMs;
    const take = (found: RateBucket) => {
      const { fullMs, waitMs } = takeToken(found.fullMs, perMinute, nowMs);
      return waitMs > 0 ? found : { fullMs };
    };
    // Other replicas only ever take tokens. So if the bucket was last seen empty, a request is refused without NATS.
    const retryAfterMs = waitMs(waitMs(bucket.value) > 0 ? bucket.value : await bucket.change(take));
    if (retryAfterMs <= 0) return;
    const message = `Tenant "${tenant}" may make ${perMinute} requests a minute. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
    throw new TurnpikeError("exhausted", "rate_limited", message, { retryAfterMs });
  }
}
