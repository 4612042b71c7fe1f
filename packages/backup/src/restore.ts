import type { BackupMessage } from "@turnpike/contracts/backup";
import { encode } from "@turnpike/contracts/codec";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Commit } from "@turnpike/contracts/event";
import {
  addressKey,
  addressOf,
  audited,
  type Bus,
  type ConnectOptions,
  connectBus,
  connectNats,
  ensureStream,
  FORMAT,
  isRestoring,
  LOG_STREAM,
  markRestoring,
} from "@turnpike/log";
import { readEntries } from "./file.ts";
import type { Contents } from "./inspect.ts";
import { Relinker } from "./relink.ts";
import { ownStreams } from "./streams.ts";
import { Unfinished } from "./unfinished.ts";

interface RestoreOptions extends ConnectOptions {
  /** Deletes what NATS holds. Without it, only an empty one is written to. */
  readonly replace: boolean;
  onProgress(done: number, total: number): void;
}

/** Small writes are sent together. NATS stores a connection's messages in order. */
const WRITES_AT_ONCE = 256;
const SMALL_BYTES = 64 * 1024;

/**
 * Writes an inspected backup into new streams. Their new generations void every cursor, snapshot, lease and
 * projection of the old ones. Returns how many sessions a turn-runner will take up again.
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
        await bus.inbox.push(address, {
          format: FORMAT,
          session: undefined,
          input: { $case: "wake", value: { dueMs: 0 } },
        });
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
        "This NATS already holds Turnpike's data. Restore into an empty one, or pass --replace to delete it.";
      throw new TurnpikeError("conflict", "not_empty", message);
    }
    // The log goes last, so that whatever an interruption leaves is still marked.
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
  const { nats, blobs } = bus;
  const relinker = new Relinker();
  const unfinished = new Unfinished();
  const writes: Promise<unknown>[] = [];
  const settle = () => Promise.all(writes.splice(0));

  async function send(bytes: number, store: () => Promise<unknown>): Promise<void> {
    if (bytes > SMALL_BYTES || writes.length === WRITES_AT_ONCE) await settle();
    const stored = store();
    // Its failure is reported when the writes are settled.
    stored.catch(() => {});
    writes.push(stored);
    if (bytes > SMALL_BYTES) await settle();
  }

  function restoreCommit({ subject, sequence, data }: BackupMessage): Promise<void> {
    const commit = Commit.decode(data);
    const expected = relinker.relink(commit, sequence);
    unfinished.read(commit);
    if (commit.inbox && sequence > start.settledSequence) unfinished.add(commit);
    // Up to the first gap no link changes, and the bytes stay as they were.
    const body = expected === sequence ? data : encode(Commit, commit);
    return send(body.length, async () => {
      if ((await blobs.publish(subject, commit, body, {})) === expected) return;
      throw new TurnpikeError("conflict", "restore_disturbed", "The log was not stored in order. Restore again.");
    });
  }

  let done = 0;
  for await (const { $case, value } of readEntries(file)) {
    if ($case === "commit" || $case === "item") {
      const address = addressOf(value.subject);
      const { erasedAt = 0, admitted = 0 } = sessions.get(addressKey(address)) ?? {};
      if ($case === "commit" && value.sequence >= erasedAt) await restoreCommit(value);
      if ($case === "item" && value.sequence <= admitted) unfinished.add(address);
      if ($case === "item" && value.sequence > admitted) {
        await send(value.data.length, () => blobs.publish(value.subject, address, value.data, {}));
      }
    } else if ($case === "blob") {
      const facts = sessions.get(addressKey(value));
      if (facts && (!facts.isErased || facts.newestItem > facts.admitted))
        await blobs.put(value, value.data, value.name);
    } else if ($case === "stream") {
      const { name, subjects, newestOnly } = value;
      await ensureStream(nats, { name, subjects, ...(newestOnly && { max_msgs_per_subject: 1, discard: "old" }) });
    } else if ($case === "message") await send(value.data.length, () => nats.wire.store(value.subject, value.data, {}));
    onProgress(++done, records);
  }
  await settle();
  return unfinished.addresses();
}
