import { KeyedMutex } from "@turnpike/concurrency";
import { Receipt } from "@turnpike/contracts/channel";
import type { Bus } from "@turnpike/event-store";
import { type Address, addressKey } from "@turnpike/nats";
import { REPLY_LIFETIME_MS } from "@turnpike/session";

/** A reply's receipt as it was read. Saving throws if anybody else has written it since. */
export interface HeldReceipt {
  readonly value: Receipt;
  save(change: Partial<Receipt>): Promise<void>;
  /**
   * Saves the change, and keeps other replicas away from the reply while the platform is called. The hold is
   * renewed, so a slow call keeps it and a dead replica loses it. The caller's next save should end it.
   */
  hold(change: Partial<Receipt>): Promise<Disposable>;
}

export type Receipts = (address: Address, number: number) => Promise<HeldReceipt>;

/** A receipt outlives its reply, so whatever comes back after a crash finds what has already been sent. */
export async function openReceipts(bus: Bus): Promise<Receipts> {
  const bucket = await bus.keyValue("RECEIPTS", 2 * REPLY_LIFETIME_MS);
  const { leaseMs } = bus.nats;
  // A replica that is only slow loses its queue item after one lease, and must have time to record what it has sent.
  // A replica that has died may also have been told by the platform to wait, without recording that.
  const busy = () => ({ busyUntilMs: Date.now() + 8 * leaseMs });
  return async (address, number) => {
    const key = `${bus.log.generation}.${addressKey(address)}.${number}`;
    const entry = await bucket.get(key);
    let previousSeq = entry?.revision ?? 0;
    // Saves run one at a time, because a renewal of the hold may be under way.
    const saves = new KeyedMutex();
    const write = async (change: Partial<Receipt>) => {
      const value = { ...held.value, ...change };
      previousSeq = await bucket.put(key, Receipt.encode(value).finish(), { previousSeq });
      held.value = value;
    };
    const held = {
      value: Receipt.decode(entry?.value ?? new Uint8Array()),
      save: (change: Partial<Receipt>) => saves.run(key, () => write(change)),
      async hold(change: Partial<Receipt>) {
        await held.save({ ...change, ...busy() });
        // If the receipt has been taken over, the caller's own save says so.
        return setInterval(() => Promise.allSettled([held.save(busy())]), leaseMs / 2);
      },
    };
    return held;
  };
}
