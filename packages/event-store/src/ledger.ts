import type { MsgHdrs } from "@nats-io/transport-node";
import { encode } from "@turnpike/contracts/codec";
import { Commit } from "@turnpike/contracts/event";
import type { LedgerEntry } from "@turnpike/contracts/ledger";
import type { Nats } from "@turnpike/nats";
import { formatOf } from "./commit-format.ts";
import { LOG_STREAM, type StoredCommit } from "./log.ts";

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

/** An entry of a ledger that reaches a reader without being asked for. */
export interface HeardEntry extends StoredCommit {
  /** The sequence of the ledger's entry before it, or zero. It shows whether one was missed. */
  readonly previous: number;
}

/**
 * Listens, for as long as the connection lasts, to the entries that the server republishes. Each is passed on once it
 * is synced. Any may be dropped, or overtaken by a later one.
 */
export function followLedger(
  { connection, batching }: Nats,
  tenant: string,
  listener: (entry: HeardEntry) => void,
): void {
  async function pass(headers: MsgHdrs, data: Uint8Array): Promise<void> {
    const [sequence, previous] = [Number(headers.get("Nats-Sequence")), Number(headers.get("Nats-Last-Sequence"))];
    // If a crash lost the entry, its sequence would be used again, and a reader that had counted it would skip that one.
    const synced = batching.whenSynced(LOG_STREAM, sequence, headers);
    if (synced) await synced;
    listener({ sequence, previous, commit: Commit.decode(data) });
  }
  connection.subscribe(`tp.live.${tenant}.${LEDGER_ID}`, {
    callback(error, message) {
      // An entry that fails here counts as dropped. The read that then looks for it reports the cause.
      if (!error && message.headers?.has("Nats-Last-Sequence")) pass(message.headers, message.data).catch(() => {});
    },
  });
}
