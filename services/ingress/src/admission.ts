import { FairShare } from "@turnpike/concurrency";
import type { Config } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";

/** The tenant under which requests without an API key are counted: webhooks, health checks and gRPC reflection. */
export const NO_TENANT = "";

/** A body up to this size is not counted, since the limit on requests already bounds the memory of such bodies. */
const SMALL_BODY_BYTES = 4096;
/** How long a refused caller is told to wait. */
const RETRY_AFTER_MS = 1000;

/**
 * These routes do not count as open requests. They are brief, and they either end other work or keep a replica in
 * service.
 */
const URGENT =
  /(SessionService\/(Stop|SubmitToolResult)|ApprovalService\/Answer|TaskService\/Cancel|KeyService\/Revoke|Health\/Check)$/;

/** The capacity that an admitted request holds. Dispose of it when nothing refers to the request's body any more. */
export interface Permit extends Disposable {
  /** Reserves memory for a body of this total size, or throws `overloaded`. */
  reserve(bytes: number): void;
}

/** Limits the number of open requests on one replica and the total size of their bodies, before the bodies are read. */
export class AdmissionControl {
  readonly #config: () => Config;
  readonly #requests = new FairShare();
  readonly #bytes = new FairShare();

  constructor(config: () => Config) {
    this.#config = config;
  }

  /** Throws `overloaded` if the tenant already has its share of the open requests. */
  admit(tenant: string, route: string): Permit {
    const { maxRequestsPerReplica, maxBodyMbPerReplica } = this.#config().runtime;
    let slots = URGENT.test(route) ? 0 : 1;
    let reserved = 0;
    if (slots > 0 && !this.#requests.allows(tenant, slots, maxRequestsPerReplica)) throw overloaded(tenant, "requests");
    this.#requests.add(tenant, slots);
    return {
      reserve: (bytes) => {
        if (bytes <= Math.max(reserved, SMALL_BODY_BYTES)) return;
        // What this request has reserved counts as free, so a body that arrives in pieces fits if the whole would.
        const capacity = maxBodyMbPerReplica * 2 ** 20 + reserved;
        if (!this.#bytes.allows(tenant, bytes - reserved, capacity)) throw overloaded(tenant, "large requests");
        this.#bytes.add(tenant, bytes - reserved);
        reserved = bytes;
      },
      [Symbol.dispose]: () => {
        this.#requests.remove(tenant, slots);
        if (reserved > 0) this.#bytes.remove(tenant, reserved);
        slots = reserved = 0;
      },
    };
  }
}

function overloaded(tenant: string, what: string): TurnpikeError {
  const whose = tenant === NO_TENANT ? "without a key" : `of tenant "${tenant}"`;
  const message = `This replica has too many ${what} ${whose} open. Try again shortly.`;
  return new TurnpikeError("exhausted", "overloaded", message, { retryAfterMs: RETRY_AFTER_MS });
}
