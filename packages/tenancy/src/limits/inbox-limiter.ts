import { FairShare } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Bus } from "@turnpike/event-store";

/** Measuring the inbox lists every waiting session, so it is done at most once in this interval. */
const FRESH_MS = 500;
/** How long a refused caller is told to wait. */
const RETRY_AFTER_MS = 1000;

/**
 * Keeps the inbox within its limit, and each tenant within its fair share of it.
 *
 * Between measurements of the inbox, this replica counts the messages that it admits. The sequences of those messages
 * show how many other replicas have added, though not for which tenants. The inbox is measured again only when a tenant
 * would be past its share if all of those were its own.
 */
export class InboxLimiter {
  readonly #inbox: Bus["inbox"];
  /** The last measurement, plus what this replica has admitted since. */
  #queued = new FairShare();
  /** What the inbox's newest sequence would be if no other replica had added anything since the last measurement. */
  #expectedSequence = 0;
  #lastSequence = 0;
  #measuredAt = -Infinity;
  #measuring: Promise<void> | undefined;

  constructor(inbox: Bus["inbox"]) {
    this.#inbox = inbox;
  }

  /** Counts one more message of the tenant, or throws `overloaded`. */
  async admit(tenant: string, maxQueued: number): Promise<void> {
    const allows = (amount: number) => this.#queued.allows(tenant, amount, maxQueued - this.#addedElsewhere);
    if (!allows(1 + this.#addedElsewhere) && performance.now() - this.#measuredAt > FRESH_MS) {
      this.#measuring ??= this.#measure();
      await this.#measuring;
    }
    if (!allows(1)) {
      const message = `Turnpike has too many messages of tenant "${tenant}" waiting. Try again shortly.`;
      throw new TurnpikeError("exhausted", "overloaded", message, { retryAfterMs: RETRY_AFTER_MS });
    }
    this.#queued.add(tenant, 1);
    this.#expectedSequence++;
  }

  /** Takes note of the sequence that an admitted message was stored under. */
  stored(sequence: number): void {
    this.#lastSequence = Math.max(this.#lastSequence, sequence);
  }

  get #addedElsewhere(): number {
    return Math.max(0, this.#lastSequence - this.#expectedSequence);
  }

  async #measure(): Promise<void> {
    try {
      const { byTenant, lastSequence } = await this.#inbox.depth();
      this.#queued = new FairShare();
      for (const [tenant, messages] of byTenant) this.#queued.add(tenant, messages);
      this.#expectedSequence = lastSequence;
      this.#measuredAt = performance.now();
    } finally {
      this.#measuring = undefined;
    }
  }
}
