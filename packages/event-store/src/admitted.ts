import { type Address, isCorruptItem } from "@turnpike/nats";
import type { Bus } from "./bus.ts";

/**
 * The sequence of the session's newest inbox item that is in its log, or zero. An item stays in the inbox while its turn
 * runs, and for a moment after, so only a later one is waiting.
 */
export async function lastAdmitted({ inbox, log }: Bus, address: Address): Promise<number> {
  // If the newest commit's body is lost, every item counts as waiting.
  const head = await log.head(address).catch((error: unknown) => {
    if (!isCorruptItem(error)) throw error;
  });
  const admitted = head?.commit.inbox;
  return admitted?.generation === inbox.generation ? admitted.sequence : 0;
}
