import { encode } from "@turnpike/contracts/codec";
import { Commit } from "@turnpike/contracts/event";
import type { LedgerEntry } from "@turnpike/contracts/ledger";
import type { Nats } from "@turnpike/nats";
import { formatOf } from "./commit-format.ts";

/** Stands where a commit has its session's id. No session can have this id, so no request can read or erase it. */
export const LEDGER_ID = "$ledger";

/** Each tenant's ledger is one subject of the log, beside those of its sessions. */
export function ledgerSubject(tenant: string): string {
  return `tp.log.${tenant}.${LEDGER_ID}`;
}

/** The write is not conditional, so replicas never get in each other's way. Readers skip a repeated entry. */
export function appendLedgerEntry({ batching }: Nats, tenant: string, ledger: LedgerEntry): Promise<number> {
  const commit = {
    tenant,
    sessionId: LEDGER_ID,
    previous: 0,
    timeMs: Date.now(),
    inbox: undefined,
    events: [],
    ledger,
  };
  return batching.store(ledgerSubject(tenant), encode(Commit, { ...commit, format: formatOf(commit) }), {});
}
