import type { SessionInfo } from "@turnpike/contracts/event";
import { type Address, isCorruptItem } from "@turnpike/nats";
import type { Bus } from "./bus.ts";

/**
 * Like `Log.kindOf`, but a hosted session exists as soon as the message that creates it is in the inbox, because its
 * sender has been given its id by then.
 */
export async function sessionKind(bus: Bus, address: Address): Promise<"hosted" | "gateway" | undefined> {
  const logged = await bus.log.kindOf(address);
  if (logged) return logged;
  // An item leaves the inbox only after its commit, so reading the log again finds one that has left meanwhile.
  return (await queuedInfo(bus, address)) ? "hosted" : bus.log.kindOf(address);
}

/** What a session was created with, or is about to be if its first message is still in the inbox. */
export async function sessionInfo(bus: Bus, address: Address): Promise<SessionInfo | undefined> {
  return (await bus.log.info(address)) ?? (await queuedInfo(bus, address)) ?? bus.log.info(address);
}

/** Other items, such as a late result for a session that has been erased, create no session. */
async function queuedInfo({ inbox }: Bus, address: Address): Promise<SessionInfo | undefined> {
  for (let item = await inbox.peek(address, 0); item; item = await inbox.peek(address, item.sequence)) {
    const value = await item.read().catch((error: unknown) => {
      if (!isCorruptItem(error)) throw error;
    });
    if (value?.session) return value.session;
  }
  return undefined;
}
