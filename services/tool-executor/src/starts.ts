import { setTimeout as sleep } from "node:timers/promises";
import { MAX_TOOL_TIMEOUT_MS } from "@turnpike/config";
import { type ToolJob, ToolStart } from "@turnpike/contracts/work";
import { type Bus, type Delivery, isConflict } from "@turnpike/log";

/** No job runs past its deadline, so its record may go after that. */
const KEEP_MS = MAX_TOOL_TIMEOUT_MS + 3600_000;

/** The right to start a call, which lapses unless it is renewed. */
export interface Permit {
  /** Start the call in the same tick as this is true. */
  isValid(): boolean;
  /** False if another executor has taken the call over. */
  renew(): Promise<boolean>;
}

export type Refusal =
  /** An earlier delivery may have started the call. If it has not, it no longer will. */
  | "interrupted"
  /** The job was queued twice, and the other item answers for it. */
  | "duplicate"
  /** A later delivery of this item answers for it. */
  | "superseded";

/**
 * The record of which calls may have started: what makes a call run at most once.
 *
 * A permit holds for a short time after its holder's last conditional write. Whoever takes a call over writes too,
 * and waits that long before it speaks. So a holder that was paused finds out before it starts anything.
 */
export class Starts {
  readonly #bus: Bus;
  readonly #validMs: number;
  #bucket: Awaited<ReturnType<Bus["keyValue"]>> | undefined;

  constructor(bus: Bus) {
    this.#bus = bus;
    this.#validMs = bus.nats.leaseMs / 2;
  }

  async record(key: string, { sequence, count }: Delivery<ToolJob>): Promise<Permit | Refusal> {
    this.#bucket ??= await this.#bus.keyValue("TOOL_STARTS", KEEP_MS);
    const bucket = this.#bucket;
    const mine = ToolStart.encode({ item: sequence, delivery: count }).finish();
    let [revision, writtenAt] = [0, 0];
    const write = async () => {
      const sentAt = performance.now();
      try {
        revision = await bucket.put(key, mine, { previousSeq: revision });
      } catch (error) {
        if (isConflict(error)) return false;
        throw error;
      }
      writtenAt = sentAt;
      return true;
    };
    if (await write()) return { isValid: () => performance.now() - writtenAt < this.#validMs, renew: write };

    do {
      // This read may be stale, and the write then fails.
      const entry = await bucket.get(key);
      const other = entry && ToolStart.decode(entry.value);
      if (!other) throw new Error(`The start of ${key} is recorded, and cannot be read yet.`);
      if (other.item !== sequence) return "duplicate";
      if (other.delivery > count) return "superseded";
      revision = entry.revision;
    } while (!(await write()));
    await sleep(this.#validMs);
    return "interrupted";
  }
}
