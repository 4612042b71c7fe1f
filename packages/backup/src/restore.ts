import type { BackupMessage } from "@turnpike/contracts/backup";
import { encode } from "@turnpike/contracts/codec";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Commit } from "@turnpike/contracts/event";
import { sessionOfCase } from "@turnpike/evals/subjects";
import { type Bus, belongsToSession, connectBus, LOG_STREAM, sendToInbox, sessionOfPairs } from "@turnpike/event-store";
import {
  addressKey,
  addressOf,
  BulkWriter,
  type ConnectOptions,
  connectNats,
  ensureStream,
  isRestoring,
  markRestoring,
} from "@turnpike/nats";
import { audited } from "@turnpike/tenancy";
import { readEntries } from "./file.ts";
import type { Contents } from "./inspect.ts";
import { Relinker } from "./relink.ts";
import { ownStreams } from "./streams.ts";
import { UnfinishedSessions } from "./unfinished-sessions.ts";

interface RestoreOptions extends ConnectOptions {
  /** Whether to delete Turnpike's existing data first. Otherwise the restore refuses a NATS that holds any. */
  readonly replace: boolean;
  onProgress(done: number, total: number): void;
}

/** A message above this size is not batched with others, because its body may have to be stored as a blob. */
const SMALL_BYTES = 64 * 1024;

/**
 * Writes an inspected backup into new streams. The streams get new generations, which invalidates every cursor,
 * snapshot, lease and projection of the old ones. Returns how many sessions a turn-runner will resume.
 */
export async function restoreBackup(contents: Contents, options: RestoreOptions): Promise<number> {
  await clear(options);
  const bus = await connectBus(options);
  try {
    await markRestoring(bus.nats, LOG_STREAM, true);
    const unfinished = await write(bus, contents, options.onProgress);
    const action = {
      tenant: "default",
      actor: "restore",
      action: "restore",
      target: new Date(contents.start.timeMs).toISOString(),
    };
    await audited(bus.control, action, async () => {
      for (const address of unfinished) {
        await sendToInbox(bus, address, { $case: "wake", value: { dueMs: 0 } });
      }
    });
    await markRestoring(bus.nats, LOG_STREAM, false);
    return unfinished.length;
  } finally {
    await bus.close();
  }
}

async function clear(options: RestoreOptions): Promise<void> {
  const nats = await connectNats(options);
  try {
    const streams = await ownStreams(nats);
    for (const { config } of streams) {
      const consumers = await Array.fromAsync(nats.manager.consumers.list(config.name));
      if (consumers.every(({ num_waiting }) => num_waiting === 0)) continue;
      throw new TurnpikeError("conflict", "in_use", "Turnpike is running on this NATS. Stop every service first.");
    }
    const isLeftOver = streams.some(({ config }) => isRestoring(config));
    if (!options.replace && !isLeftOver && streams.some(({ state }) => state.messages > 0)) {
      const message =
        "Turnpike's data is already there. Restore into an empty NATS or data folder, or pass --replace to delete it.";
      throw new TurnpikeError("conflict", "not_empty", message);
    }
    // The log carries the "restoring" mark and is deleted last, so data left by an interruption is still marked.
    if (streams.some(({ config }) => config.name === LOG_STREAM)) await markRestoring(nats, LOG_STREAM, true);
    const names = streams.map(({ config }) => config.name);
    for (const name of names.sort((a, b) => Number(a === LOG_STREAM) - Number(b === LOG_STREAM))) {
      await nats.manager.streams.delete(name);
    }
  } finally {
    await nats.connection.close();
  }
}

async function write(bus: Bus, { file, start, sessions, records }: Contents, onProgress: RestoreOptions["onProgress"]) {
  const { nats, blobs, inbox, log } = bus;
  const relinker = new Relinker();
  const unfinished = new UnfinishedSessions();
  const writers = new Map<string, BulkWriter>();
  let [plainStream, commits] = ["", 0];

  async function writerOf(stream: string): Promise<BulkWriter> {
    const writer = writers.get(stream) ?? (await BulkWriter.open(nats, stream));
    writers.set(stream, writer);
    return writer;
  }

  /** A lost body is restored as lost, because without its message the session would seem whole and be wrong. */
  async function send(stream: string, { subject, data, missingBlob }: BackupMessage): Promise<void> {
    const writer = await writerOf(stream);
    if (data.length <= SMALL_BYTES && !missingBlob) return writer.write({ subject, data });
    await writer.flush();
    if (missingBlob) await blobs.publishReference(subject, missingBlob, {});
    else await blobs.publish(subject, addressOf(subject), data, {});
  }

  function restoreCommit(message: BackupMessage): Promise<void> {
    const { subject, sequence, data } = message;
    if (message.missingBlob) {
      commits = relinker.add(addressOf(subject), sequence);
      return send(LOG_STREAM, message);
    }
    const commit = Commit.decode(data);
    commits = relinker.relink(commit, sequence);
    if (belongsToSession(commit)) unfinished.read(commit);
    if (commit.inbox && sequence > start.settledSequence) unfinished.add(commit);
    // Until the first gap in the sequences, a commit keeps its sequence and its links, so its bytes can be reused.
    return send(LOG_STREAM, commits === sequence ? message : { ...message, data: encode(Commit, commit) });
  }

  let done = 0;
  for await (const { $case, value } of readEntries(file)) {
    if ($case === "commit" && !belongsToSession(addressOf(value.subject))) {
      if (!isErasedPair(value, sessions)) await restoreCommit(value);
    } else if ($case === "commit" || $case === "item") {
      const address = addressOf(value.subject);
      const { erasedAt = 0, admitted = 0 } = sessions.get(addressKey(address)) ?? {};
      if ($case === "commit" && value.sequence >= erasedAt) await restoreCommit(value);
      if ($case === "item" && value.sequence <= admitted) unfinished.add(address);
      if ($case === "item" && value.sequence > admitted) await send(inbox.name, value);
    } else if ($case === "blob") {
      const facts = sessions.get(addressKey(value));
      if (facts && (!facts.isErased || facts.newestItem > facts.admitted))
        await blobs.put(value, value.data, value.name);
    } else if ($case === "stream") {
      const { name, subjects, newestOnly } = value;
      await ensureStream(nats, { name, subjects, ...(newestOnly && { max_msgs_per_subject: 1, discard: "old" }) });
      plainStream = name;
    } else if ($case === "message" && !isErasedCase(value, sessions)) await (await writerOf(plainStream)).write(value);
    onProgress(++done, records);
  }
  for (const writer of writers.values()) await writer.flush();
  if ((await log.lastSequence()) !== commits) {
    throw new TurnpikeError("conflict", "restore_disturbed", "Something else wrote to the log. Restore again.");
  }
  return unfinished.addresses();
}

/** Whether a commit holds a pair that an erasure, which ran during the backup, had yet to remove. */
function isErasedPair({ subject, data }: BackupMessage, sessions: Contents["sessions"]): boolean {
  const address = addressOf(subject);
  const sessionId = sessionOfPairs(address);
  const erasedAt = sessionId && sessions.get(addressKey({ ...address, sessionId }))?.erasedAt;
  if (!erasedAt) return false;
  const { shadow, previous } = Commit.decode(data);
  return shadow?.kind?.$case === "pair" && previous < erasedAt;
}

/** Likewise for a regression case, its key and the answers to it. */
function isErasedCase({ subject }: BackupMessage, sessions: Contents["sessions"]): boolean {
  const address = sessionOfCase(subject);
  return address !== undefined && sessions.get(addressKey(address))?.isErased === true;
}
