import { TurnpikeError } from "@turnpike/contracts/error";
import { RateBucket } from "@turnpike/contracts/tenant";
import { type Bus, Register } from "@turnpike/log";

const MINUTE_MS = 60_000;

/** Each tenant's bucket holds a minute's requests, and refills evenly. All replicas draw on the same one. */
export class Rates {
  readonly #bus: Bus;
  readonly #buckets = new Map<string, Register<RateBucket>>();

  constructor(bus: Bus) {
    this.#bus = bus;
  }

  async take(tenant: string, perMinute: number): Promise<void> {
    const bucket = this.#buckets.get(tenant) ?? new Register(this.#bus.nats, "rate", tenant, RateBucket);
    this.#buckets.set(tenant, bucket);
    const nowMs = Date.now();
    const costMs = MINUTE_MS / perMinute;
    const waitMs = ({ fullMs }: RateBucket) => Math.floor(fullMs + costMs - MINUTE_MS - nowMs);
    const drained = (found: RateBucket) =>
      waitMs(found) > 0 ? found : { fullMs: Math.max(found.fullMs, nowMs) + costMs };
    // Other replicas only ever drain the bucket, so a flood is refused without asking NATS.
    const retryAfterMs = waitMs(waitMs(bucket.value) > 0 ? bucket.value : await bucket.change(drained));
    if (retryAfterMs <= 0) return;
    const message = `Tenant "${tenant}" may make ${perMinute} requests a minute. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
    throw new TurnpikeError("exhausted", "rate_limited", message, { retryAfterMs });
  }
}
