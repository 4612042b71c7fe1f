// Who owns a session. It is read from NATS alone, so that access is checked while Postgres is down.
import type { SessionInfo } from "@turnpike/contracts/event";
import { ownerFrom } from "@turnpike/contracts/owner";
import type { Address } from "@turnpike/nats";
import { LRUCache } from "lru-cache";
import type { Bus } from "./bus.ts";
import { sessionInfo } from "./session-kind.ts";

/** A session of an earlier release that has had no message after this many commits has no owner. */
const MAX_COMMITS = 64;

/**
 * The owners of the private sessions in use, by id. Such an id is a digest of its tenant and its owner, so an entry stays
 * true even after an erasure. Any other id can pass to a new owner then, and is never cached.
 */
let cache: LRUCache<string, string> | undefined;
const privateOwners = () => (cache ??= new LRUCache({ max: 20_000 }));

/** The name of the caller that a session belongs to. Empty if it has no owner, or does not exist. */
export async function ownerOf(bus: Bus, address: Address): Promise<string> {
  const known = privateOwners().get(address.sessionId);
  if (known) return known;
  const info = await sessionInfo(bus, address);
  if (info?.isPrivate) privateOwners().set(address.sessionId, info.owner);
  return info ? (info.owner ?? (await firstSender(bus, address, info))) : "";
}

/** Whether this replica has found a private session to be in use, so that `keepsSharedSession` need not be asked again. */
export function isKnownPrivate({ sessionId }: Address): boolean {
  return privateOwners().get(sessionId) !== undefined;
}

/**
 * Whether a caller's name for a session means the session of that name that its whole tenant shares, and not its private
 * one. It does if the caller began the shared one, under an earlier release or with a wider role, and has no private one.
 */
export async function keepsSharedSession(bus: Bus, owner: string, shared: Address, own: Address): Promise<boolean> {
  const info = await bus.log.info(shared);
  const beganShared = info !== undefined && (info.owner ?? (await firstSender(bus, shared, info))) === owner;
  if (beganShared && !(await sessionInfo(bus, own))) return true;
  privateOwners().set(own.sessionId, owner);
  return false;
}

async function firstSender(bus: Bus, address: Address, info: SessionInfo): Promise<string> {
  let commits = 0;
  for await (const stored of bus.log.forwards(address, 0)) {
    if ("error" in stored || ++commits > MAX_COMMITS) break;
    for (const { kind } of stored.commit.events) {
      if (kind?.$case === "taskStarted" && kind.value.parentId) {
        return ownerOf(bus, { ...address, sessionId: kind.value.parentId });
      }
      const owner = ownerFrom(kind, info);
      if (owner !== undefined) return owner;
    }
  }
  return "";
}
