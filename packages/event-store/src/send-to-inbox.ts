import type { InboxItem } from "@turnpike/contracts/work";
import type { Address } from "@turnpike/nats";
import { BASE_FORMAT } from "@turnpike/nats";
import type { Bus } from "./bus.ts";

/** Gives a session what it is waiting for, through its inbox. `id` is that of `Queue.push`. */
export function sendToInbox({ inbox }: Bus, address: Address, input: InboxItem["input"], id?: string): Promise<number> {
  return inbox.push(address, { format: BASE_FORMAT, session: undefined, input }, id);
}
