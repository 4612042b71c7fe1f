import { TurnpikeError } from "@turnpike/contracts/error";
import type { Bus, Depth } from "@turnpike/log";

/** Measuring lists every waiting session, so it is done no more often than this. */
const FRESH_MS = 500;
const RETRY_AFTER_MS = 1000;

/**
 * Keeps the inbox within its limit. A tenant may add a message while it has fewer there than there is room left: one
 * tenant can fill half, two a third each, and there is always room for the next.
 *
 * The sequences of stored messages show how many all replicas have added since the inbox was last measured. So it is
 * measured only when that many could have brought a tenant to its limit.
 */
export class Backlog {
  readonly #inbox: Bus["inbox"];
  #depth: Depth = { byTenant: new Map(), total: 0, lastSequence: 0 };
  #measuredAt = -Infinity;
  #measuring: Promise<void> | undefined;
  /** What this replica has let in since. */
  readonly #added = new Map<string, number>();
  #addedInAll = 0;
  #lastSequence = 0;

  constructor(inbox: Bus["inbox"]) {
    this.#inbox = inbox;
  }

  /** Counts one more message of the tenant, or throws `overloaded`. */
  async admit(tenant: string, maxQueued: number): Promise<void> {
    const isStale = () => performance.now() - this.#measuredAt > FRESH_MS;
    if (!this.#hasRoom(tenant, this.#addedByAll, maxQueued) && isStale()) {
      this.#measuring ??= this.#measure();
      await this.#measuring;
    }
    const added = this.#added.get(tenant) ?? 0;
    if (!this.#hasRoom(tenant, added, maxQueued)) {
      const message = `Turnpike has too many messages of tenant "${tenant}" waiting. Try again shortly.`;
      throw new TurnpikeError("exhausted", "overloaded", message, { retryAfterMs: RETRY_AFTER_MS });
    }
    this.#added.set(tenant, added + 1);
    this.#addedInAll++;
  }

  stored(sequence: number): void {
    this.#lastSequence = Math.max(this.#lastSequence, sequence);
  }

  get #addedByAll(): number {
    return Math.max(this.#addedInAll, this.#lastSequence - this.#depth.lastSequence);
  }

  #hasRoom(tenant: string, added: number, maxQueued: number): boolean {
    const { byTenant, total } = this.#depth;
    return (byTenant.get(tenant) ?? 0) + added < maxQueued - total - this.#addedByAll;
  }

  async #measure(): Promise<void> {
    try {
      this.#depth = await this.#inbox.depth();
      this.#added.clear();
      this.#addedInAll = 0;
      this.#measuredAt = performance.now();
    } finally {
      this.#measuring = undefined;
    }
  }
}
