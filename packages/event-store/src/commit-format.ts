import type { Commit } from "@turnpike/contracts/event";
import { BASE_FORMAT } from "@turnpike/nats";

/** Format 2 brought the ledger, and gateway sessions that are folded from their events. Only those have an `id`. */
export function formatOf({ ledger, id }: Pick<Commit, "ledger" | "id">): number {
  return ledger || id !== undefined ? 2 : BASE_FORMAT;
}
