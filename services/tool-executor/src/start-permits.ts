import { setTimeout as sleep } from "node:timers/promises";
import { type Lazy, lazy } from "@turnpike/concurrency";
import { MAX_TOOL_TIMEOUT_MS } from "@turnpike/config";
import { type ToolJob, ToolStart } from "@turnpike/contracts/work";
import type { Bus } from "@turnpike/event-store";
import { compareAndSet, type Delivery, type Entries, isConflict, openEntries } from "@turnpike/nats";

/** How long a start record is kept. No job runs past its deadline, so the record is not needed after that. */
const KEEP_MS = MAX_TOOL_TIMEOUT_MS + 3600_000;

/** Permission to start a call. It expires unless it is renewed. */
export interface StartPermit {
  /** If this returns true, start the call in the same tick. */
  isValid(): boolean;
  /** False if another executor has taken the call over. */
  renew(): Promise<boolean>;
}

export type StartRefusal =
  /** An earlier delivery may have started the call. If it has not, it no longer will. */
  | "interrupted"
  /** The job was queued twice, and the other queue item is responsible for the call. */
  | "duplicate"
  /** A later delivery of this item is responsible for the call. */
  | "superseded";

/**
 * Records which calls may have started, so that a call with side effects runs at most once.
 *
 * A permit is valid for a short time after its holder's last conditional write. An executor that takes a call over
 * writes too, and waits that long before it reports the call as interrupted. So a holder that was paused has to renew
 * its permit before it starts the call, and the renewal fails.
 */
export class StartPermits {
  readonly #entries: Lazy<Entries<ToolStart>>;
  readonly #validMs: number;

  constructor(bus: Bus) {
    this.#entries = lazy(() => openEntries(bus.nats, "TOOL_STARTS", KEEP_MS, ToolStart));
    this.#validMs = bus.nats.leaseMs / 2;
  }

  async record(key: string, { sequence, count }: Delivery<ToolJob>): Promise<StartPermit | StartRefusal> {
    const entry = (await this.#entries())(key);
    const mine = { item: sequence, delivery: count };
    let sentAt = 0;
    const claim = (other: ToolStart | undefined) => {
      sentAt = performance.now();
      return !other || (other.item === sequence && other.delivery <= count) ? mine : undefined;
    };
    // Nearly every call has no record yet, and assuming so saves a read.
    const { previous, written, revision } = await compareAndSet(entry, claim, { value: undefined, revision: 0 });
    if (!previous) return this.#permit(revision, sentAt, (last) => entry.write(mine, last));
    if (!written) return previous.item === sequence ? "superseded" : "duplicate";
    await sleep(this.#validMs);
    return "interrupted";
  }

  /** A permit's validity is measured from when its write was sent, because the reply may have been slow. */
  #permit(revision: number, sentAt: number, rewrite: (revision: number) => Promise<number | undefined>): StartPermit {
    let last = { revision, sentAt };
    return {
      isValid: () => performance.now() - last.sentAt < this.#validMs,
      async renew() {
        const sentAt = performance.now();
        const revision = await rewrite(last.revision).catch((error: unknown) => {
          if (!isConflict(error)) throw error;
        });
        if (revision) last = { revision, sentAt };
        return Boolean(revision);
      },
    };
  }
}
