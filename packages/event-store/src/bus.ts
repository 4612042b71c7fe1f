import type { KV } from "@nats-io/kv";
import { DownloadJob } from "@turnpike/contracts/attachment";
import { ErasureJob } from "@turnpike/contracts/erasure";
import { Reply } from "@turnpike/contracts/reply";
import { InboxItem, SummaryJob, ToolJob } from "@turnpike/contracts/work";
import {
  type Address,
  Blobs,
  type ConnectOptions,
  CRASH_STREAM,
  connectNats,
  ensureStream,
  type Nats,
  openKeyValue,
  Queue,
  Rpc,
  retryDuringOutage,
  Timers,
} from "@turnpike/nats";
import { formatOfInput } from "./commit-format.ts";
import { Control } from "./control.ts";
import { FAILED_INPUTS, failedDownloads, failedReplies, failedSummaryJobs, failedToolJobs } from "./failed-items.ts";
import { HistoryIndex } from "./history-index.ts";
import { Live } from "./live.ts";
import { Log } from "./log.ts";
import { Snapshots } from "./snapshots.ts";
import { WaitingCallers } from "./waiting-callers.ts";

/** Everything that Turnpike keeps in NATS or sends through it. */
export interface Bus {
  readonly nats: Nats;
  readonly log: Log;
  readonly inbox: Queue<InboxItem>;
  readonly tools: Queue<ToolJob>;
  readonly compactions: Queue<SummaryJob>;
  readonly erasures: Queue<ErasureJob>;
  readonly timers: Timers;
  readonly outbox: Queue<Reply>;
  readonly downloads: Queue<DownloadJob>;
  readonly control: Control;
  readonly snapshots: Snapshots;
  readonly histories: HistoryIndex;
  readonly callers: WaitingCallers;
  readonly blobs: Blobs;
  readonly live: Live;
  readonly rpc: Rpc;
  /** Opens a key-value bucket whose entries expire, and creates it on first use. */
  keyValue(bucket: string, ttlMs: number): Promise<KV>;
  close(): Promise<void>;
}

const FLUSH_TIMEOUT_MS = 1000;

/** Connects, and creates the streams that are missing. */
export async function connectBus(options: ConnectOptions): Promise<Bus> {
  const nats = await connectNats(options);
  const { connection } = nats;
  try {
    const blobs = await retryDuringOutage(() => Blobs.open(nats));
    const send = (address: Address, input: InboxItem["input"]): Promise<number> =>
      inbox.push(address, { format: formatOfInput(input), session: undefined, input });
    const [log, inbox, tools, compactions, erasures, timers, outbox, downloads, control, snapshots] =
      await retryDuringOutage(() => {
        const openingSnapshots = Snapshots.open(nats, blobs);
        return Promise.all([
          Log.open(nats, blobs),
          Queue.open(nats, blobs, "INBOX", InboxItem, FAILED_INPUTS),
          Queue.open(nats, blobs, "TOOLS", ToolJob, failedToolJobs(send)),
          Queue.open(nats, blobs, "COMPACTIONS", SummaryJob, failedSummaryJobs(send)),
          Queue.open(nats, blobs, "ERASURES", ErasureJob),
          Timers.open(nats),
          Queue.open(nats, blobs, "OUTBOX", Reply, failedReplies(send)),
          Queue.open(nats, blobs, "DOWNLOADS", DownloadJob, failedDownloads(send)),
          Control.open(nats, openingSnapshots),
          openingSnapshots,
          ensureStream(nats, CRASH_STREAM, { groupCommit: true }),
        ]);
      });
    const rpc = new Rpc(nats);
    return {
      ...{ nats, log, inbox, tools, compactions, erasures, timers, outbox, downloads, control, snapshots, blobs },
      live: new Live(nats, log),
      histories: new HistoryIndex(nats),
      callers: new WaitingCallers(rpc, nats.leaseMs),
      rpc,
      keyValue: (bucket, ttlMs) => openKeyValue(nats, bucket, ttlMs),
      async close() {
        nats.crashGuard.interruptAll();
        // Give the last acks time to reach the server, but do not let an unreachable server delay the exit for long.
        nats.batching.drain();
        const timer = setTimeout(() => connection.close(), FLUSH_TIMEOUT_MS);
        await Promise.race([Promise.allSettled([connection.flush()]), connection.closed()]);
        clearTimeout(timer);
        await Promise.all([connection.close(), nats.tracer?.close()]);
      },
    };
  } catch (error) {
    await connection.close();
    throw error;
  }
}
