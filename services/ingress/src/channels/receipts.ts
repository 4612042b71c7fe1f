import { CALL_TIMEOUT_MS } from "@turnpike/channels";
import { Receipt } from "@turnpike/contracts/channel";
import { type Address, addressKey, type Bus } from "@turnpike/log";
import { REPLY_LIFETIME_MS } from "@turnpike/session";

const MARGIN_MS = 2000;

/** A reply's receipt as it was read. Saving throws if anybody else has written it since. */
export interface HeldReceipt {
  readonly value: Receipt;
  save(change: Partial<Receipt>): Promise<void>;
}

/** When a call that starts now will have ended, even if its caller has died. */
export function endOfCall(timeoutMs = CALL_TIMEOUT_MS): number {
  return Date.now() + timeoutMs + MARGIN_MS;
}

export type Receipts = (address: Address, number: number) => Promise<HeldReceipt>;

/** A receipt outlives its reply, so whatever comes back after a crash finds what has already been sent. */
export async function openReceipts(bus: Bus): Promise<Receipts> {
  const bucket = await bus.keyValue("RECEIPTS", 2 * REPLY_LIFETIME_MS);
  return async (address, number) => {
    const key = `${bus.log.generation}.${addressKey(address)}.${number}`;
    const entry = await bucket.get(key);
    let previousSeq = entry?.revision ?? 0;
    const held = {
      value: Receipt.decode(entry?.value ?? new Uint8Array()),
      async save(change: Partial<Receipt>) {
        const value = { ...held.value, ...change };
        previousSeq = await bucket.put(key, Receipt.encode(value).finish(), { previousSeq });
        held.value = value;
      },
    };
    return held;
  };
}
