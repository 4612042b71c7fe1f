import { encode } from "@turnpike/contracts/codec";
import { Commit } from "@turnpike/contracts/event";
import type { LedgerEntry } from "@turnpike/contracts/ledger";
import type { Nats } from "@turnpike/nats";
import { formatOf } from "./commit-format.ts";

/**
 * The session id that ledger commits carry. It is not valid for a real session, so no request for a session can read or
 * erase the ledger.
 */
const LEDGER_ID = "$ledger";

/** Each tenant's ledger is one subject of the log, beside those of its sessions. */
export function ledgerSubject(tenant: string): string {
  return `tp.log.${tenant}.${LEDGER_ID}`;
}

/** The write is unconditional, so replicas never conflict. If an entry is written twice, readers skip the repeat. */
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

/** A stored entry of a ledger, as an encoded commit. */
export interface RepublishedEntry {
  readonly sequence: number;
  /** The sequence of the ledger's entry before it, or zero. It shows whether one was missed. */
  readonly previous: number;
  readonly data: Uint8Array;
}

/** Listens, for as long as the connection lasts, to the entries that the server republishes. Any may be dropped. */
export function followLedger({ connection }: Nats, tenant: string, listener: (entry: RepublishedEntry) => void): void {
  connection.subscribe(`tp.live.${tenant}.${LEDGER_ID}`, {
    callback(error, message) {
      if (error || !message.headers?.has("Nats-Last-Sequence")) return;
      const { headers, data } = message;
      const sequence = Number(headers.get("Nats-Sequence"));
      listener({ sequence, previous: Number(headers.get("Nats-Last-Sequence")), data });
    },
  });
}
