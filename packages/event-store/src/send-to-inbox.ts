import type { InboxItem } from "@turnpike/contracts/work";
import type { Address } from "@turnpike/nats";
import { BASE_FORMAT } from "@turnpike/nats";
import type { Bus } from "./bus.ts";

/** Sends an input, such as a tool's result, to a session's inbox. `id` is passed to `Queue.push` for deduplication. */
export function sendToInbox({ inbox }: Bus, address: Address, input: InboxItem["input"], id?: string): Promise<number> {
  return inbox.push(address, { format: BASE_FORMAT, session: undefined, input }, id);
}
