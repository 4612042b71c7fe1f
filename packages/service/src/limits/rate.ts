import { TurnpikeError } from "@turnpike/contracts/error";
import { drawFrom } from "@turnpike/contracts/rate-bucket";
import { RateBucket } from "@turnpike/contracts/tenant";
import { type Bus, Register } from "@turnpike/log";

/** Each tenant has one bucket of requests, on which all replicas draw. */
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
    const draw = ({ fullMs }: RateBucket) => drawFrom(fullMs, perMinute, nowMs);
    const waitMs = (found: RateBucket) => draw(found).waitMs;
    const drained = (found: RateBucket) => (waitMs(found) > 0 ? found : { fullMs: draw(found).fullMs });
    // Other replicas only ever drain the bucket, so a flood is refused without asking NATS.
    const retryAfterMs = waitMs(waitMs(bucket.value) > 0 ? bucket.value : await bucket.change(drained));
    if (retryAfterMs <= 0) return;
    const message = `Tenant "${tenant}" may make ${perMinute} requests a minute. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
    throw new TurnpikeError("exhausted", "rate_limited", message, { retryAfterMs });
  }
}
