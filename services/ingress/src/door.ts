import type { Config } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";

/** Stands for the tenant of whatever comes without a key: webhooks, health checks and reflection. */
export const NO_TENANT = "";

/** The number of requests bounds the memory of bodies this small. */
const SMALL_BODY_BYTES = 4096;
const RETRY_AFTER_MS = 1000;

/** These are brief, and end work or keep a replica in service, so they need no place. */
const URGENT =
  /(SessionService\/(Stop|SubmitToolResult)|ApprovalService\/Answer|TaskService\/Cancel|KeyService\/Revoke|Health\/Check)$/;

/** A request that has been let in. Dispose of it when nothing holds its body any more. */
export interface Pass extends Disposable {
  /** Makes room for a body of this size in all, or throws `overloaded`. */
  carry(bytes: number): void;
}

/** Bounds the requests that one replica has open, and the bytes of their bodies, before those are read. */
export class Door {
  readonly #config: () => Config;
  readonly #requests = new Shares("requests");
  readonly #bytes = new Shares("large requests");

  constructor(config: () => Config) {
    this.#config = config;
  }

  /** Throws `overloaded`. */
  enter(tenant: string, route: string): Pass {
    const { maxRequestsPerReplica, maxBodyMbPerReplica } = this.#config().runtime;
    let places = URGENT.test(route) ? 0 : 1;
    let carried = 0;
    this.#requests.take(tenant, places, maxRequestsPerReplica);
    return {
      carry: (bytes) => {
        if (bytes <= Math.max(carried, SMALL_BODY_BYTES)) return;
        this.#bytes.take(tenant, bytes - carried, maxBodyMbPerReplica * 2 ** 20, carried);
        carried = bytes;
      },
      [Symbol.dispose]: () => {
        this.#requests.give(tenant, places);
        this.#bytes.give(tenant, carried);
        places = carried = 0;
      },
    };
  }
}

/** A tenant may hold no more than it found free. So one can fill about half, and leaves room for the next. */
class Shares {
  readonly #of: string;
  readonly #held = new Map<string, number>();
  #total = 0;

  constructor(of: string) {
    this.#of = of;
  }

  /** What a request has `taken` before counts as free, so a body that comes in pieces fits if the whole would. */
  take(tenant: string, amount: number, capacity: number, taken = 0): void {
    if (amount === 0) return;
    const held = (this.#held.get(tenant) ?? 0) + amount;
    if (held > capacity - this.#total + taken) {
      const whose = tenant === NO_TENANT ? "without a key" : `of tenant "${tenant}"`;
      const message = `This replica has too many ${this.#of} ${whose} open. Try again shortly.`;
      throw new TurnpikeError("exhausted", "overloaded", message, { retryAfterMs: RETRY_AFTER_MS });
    }
    this.#held.set(tenant, held);
    this.#total += amount;
  }

  give(tenant: string, amount: number): void {
    if (amount === 0) return;
    this.#held.set(tenant, (this.#held.get(tenant) ?? 0) - amount);
    this.#total -= amount;
  }
}
