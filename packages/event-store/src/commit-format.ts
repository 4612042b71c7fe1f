import type { Commit } from "@turnpike/contracts/event";
import { BASE_FORMAT } from "@turnpike/nats";

/**
 * Returns the lowest format that may read a commit. Format 2 added ledger entries, and gateway sessions whose state is
 * folded from their events. Only the commits of such gateway sessions have an `id`.
 */
export function formatOf({ ledger, id }: Pick<Commit, "ledger" | "id">): number {
  return ledger || id !== undefined ? 2 : BASE_FORMAT;
}
