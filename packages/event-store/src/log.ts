import { encodeIfSmall } from "@turnpike/contracts/codec";
import type { SessionErased } from "@turnpike/contracts/erasure";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Commit, type SessionInfo } from "@turnpike/contracts/event";
import type { BlobMessage, Blobs, Removal, StoredMessage } from "@turnpike/nats";
import {
  type Address,
  addressKey,
  addressOf,
  checkFormat,
  encodeInSlices,
  ensureStream,
  isConflict,
  isCorruptItem,
  type Nats,
  scan,
} from "@turnpike/nats";
import { formatOf } from "./commit-format.ts";
import { upgradeCommit } from "./upgrade-commit.ts";

export const LOG_STREAM = "LOG";

export interface StoredCommit {
  readonly sequence: number;
  readonly commit: Commit;
}

interface LostCommit {
  readonly sequence: number;
  readonly error: TurnpikeError;
}

export function isTombstone({ events }: Pick<Commit, "events">): boolean {
  return events[0]?.kind?.$case === "sessionErased";
}

/**
 * The event log, which is the source of truth. Each session has one subject, and each commit is one message that holds
 * the sequence of the session's previous commit.
 */
export class Log {
  /** Distinguishes this stream from an earlier one of the same name, which used the same sequences. */
  readonly generation: number;
  readonly #nats: Nats;
  readonly #blobs: Blobs;
  readonly #listeners: ((commit: Omit<Commit, "format">) => void)[] = [];

  private constructor(nats: Nats, blobs: Blobs, generation: number) {
    this.#nats = nats;
    this.#blobs = blobs;
    this.generation = generation;
  }

  static async open(nats: Nats, blobs: Blobs): Promise<Log> {
    const config = {
      name: LOG_STREAM,
      subjects: ["tp.log.*.*"],
      allow_direct: true,
      // The server republishes each stored commit, so watchers receive it even if its writer dies.
      republish: { src: "tp.log.>", dest: "tp.live.>" },
    };
    return new Log(nats, blobs, await ensureStream(nats, config, { groupCommit: true }));
  }

  /** Returns the commit's sequence, or undefined if `head` is no longer the session's newest commit. */
  async append(commit: Omit<Commit, "format">, head = commit.previous): Promise<number | undefined> {
    const whole = { ...commit, format: formatOf(commit) };
    const body = encodeIfSmall(Commit, whole) ?? (await encodeInSlices(Commit, whole));
    const options = { expect: { lastSubjectSequence: head } };
    try {
      const sequence = await this.#blobs.publish(`tp.log.${addressKey(commit)}`, commit, body, options);
      for (const listener of this.#listeners) listener(commit);
      return sequence;
    } catch (error) {
      if (isConflict(error)) return undefined;
      throw error;
    }
  }

  /** Like `append`, for a tombstone. It has no link to the previous commit, so reading backwards stops at it. */
  appendTombstone({ sequence, commit }: StoredCommit, value: SessionErased): Promise<number | undefined> {
    const { tenant, sessionId, inbox } = commit;
    const events = [{ kind: { $case: "sessionErased", value } } as const];
    return this.append({ tenant, sessionId, previous: 0, timeMs: Date.now(), inbox, events }, sequence);
  }

  /** Tells the listener of each commit that this process appends. */
  onAppend(listener: (commit: Omit<Commit, "format">) => void): void {
    this.#listeners.push(listener);
  }

  /** The session's newest commit. It is read from the leader, because a replica's may be stale. */
  async head(address: Address): Promise<StoredCommit | undefined> {
    const query = { last_by_subj: `tp.log.${addressKey(address)}` };
    const message = await this.#nats.batching.read(LOG_STREAM, query);
    return message ? this.#decodeStored(message) : undefined;
  }

  /** The newest commit that has events. Undefined if there is none, or if the session has been erased. */
  async latest(address: Address): Promise<Commit | undefined> {
    for await (const { commit } of this.backwards(address)) {
      if (commit.events.length > 0) return isTombstone(commit) ? undefined : commit;
    }
    return undefined;
  }

  /**
   * Says who writes the session: a turn-runner, which is reached through the inbox ("hosted"), or the gateway. Returns
   * undefined if the session does not exist or has been erased.
   */
  async kindOf(address: Address): Promise<"hosted" | "gateway" | undefined> {
    const latest = await this.latest(address);
    return latest && (latest.inbox ? "hosted" : "gateway");
  }

  /** The session's first commit after a sequence. */
  async next(address: Address, after: number): Promise<StoredCommit | undefined> {
    const query = { seq: after + 1, next_by_subj: `tp.log.${addressKey(address)}` };
    const message = await this.#nats.batching.read(LOG_STREAM, query);
    return message ? this.#decodeStored(message) : undefined;
  }

  /** What the session was created with. That is in its first commit, or in the first after its tombstone. */
  async info(address: Address): Promise<SessionInfo | undefined> {
    for (let next = await this.next(address, 0); next; next = await this.next(address, next.sequence)) {
      for (const { kind } of next.commit.events) if (kind?.$case === "sessionCreated") return kind.value;
    }
    return undefined;
  }

  /** The session's commits whose sequence is greater than `after`, newest first. */
  async *backwards(address: Address, after = 0): AsyncGenerator<StoredCommit> {
    let stored = await this.head(address);
    while (stored && stored.sequence > after) {
      yield stored;
      const { previous } = stored.commit;
      stored = previous > after ? await this.at(previous) : undefined;
    }
  }

  /** Like `since`, but it goes on past a commit whose body is lost, and yields the error in its place. */
  async *forwards(address: Address, after: number): AsyncGenerator<StoredCommit | LostCommit> {
    const next_by_subj = `tp.log.${addressKey(address)}`;
    const read = (sequence: number) => this.#nats.batching.read(LOG_STREAM, { seq: sequence + 1, next_by_subj });
    for (let message = await read(after); message; message = await read(message.sequence)) {
      const { sequence } = message;
      yield await this.#decodeStored(message).catch((error: unknown) => {
        if (!isCorruptItem(error)) throw error;
        return { sequence, error };
      });
    }
  }

  /** The session's commits after a sequence, oldest first. */
  async since(address: Address, after: number): Promise<StoredCommit[]> {
    return (await Array.fromAsync(this.backwards(address, after))).reverse();
  }

  async at(sequence: number): Promise<StoredCommit> {
    const { manager, batching } = this.#nats;
    // A direct get is cheaper, but may reach a replica that does not have the message yet.
    const direct = await manager.direct.getMessage(LOG_STREAM, { seq: sequence });
    const message = direct
      ? { subject: direct.subject, sequence, data: direct.data, headers: direct.header }
      : await batching.read(LOG_STREAM, { seq: sequence });
    if (message) return this.#decodeStored(message);
    // A leader that is cut off from its cluster keeps answering for a few seconds, but lacks the newest messages.
    const text = `Commit ${sequence} is not in the log that NATS serves now. Try again, and check its cluster if this lasts.`;
    throw new TurnpikeError("unavailable", "missing_commit", text);
  }

  /** The commits after a sequence, read in batches. By default they are every session's, up to the newest so far. */
  async *scan(
    after: number,
    { address, upTo }: { address?: Address; upTo?: number } = {},
  ): AsyncGenerator<StoredCommit> {
    const subjects = address && `tp.log.${addressKey(address)}`;
    for await (const message of scan(this.#nats, LOG_STREAM, after, upTo ?? (await this.lastSequence()), {
      subjects,
    })) {
      const stored = await this.#decodeStored(message).catch((error: unknown) => {
        // A commit whose blob is missing is skipped, because its session is being erased.
        if (!isCorruptItem(error)) throw error;
      });
      if (stored) yield stored;
    }
  }

  /** Whether the session has a commit before a sequence, including commits that later ones no longer link to. */
  async hasBefore(address: Address, sequence: number): Promise<boolean> {
    const oldest = await this.#nats.batching.read(LOG_STREAM, {
      seq: 1,
      next_by_subj: `tp.log.${addressKey(address)}`,
    });
    return oldest !== undefined && oldest.sequence < sequence;
  }

  /** Deletes the commits before a session's tombstone, and returns how many there were. */
  remove(address: Address, tombstone: number, removal: Removal): Promise<number> {
    return removal(this.#nats, LOG_STREAM, `tp.log.${addressKey(address)}`, { upTo: tombstone - 1 });
  }

  /** The sequence of the newest commit of any session. */
  async lastSequence(): Promise<number> {
    return (await this.#nats.manager.streams.info(LOG_STREAM)).state.last_seq;
  }

  /** Reads a LOG message, however it was fetched. */
  async decode(subject: string, message: BlobMessage): Promise<Commit> {
    const commit = Commit.decode(await this.#blobs.body(addressOf(subject), message));
    checkFormat(commit.format, `A commit of session ${commit.sessionId}`);
    return upgradeCommit(commit);
  }

  async #decodeStored(message: StoredMessage): Promise<StoredCommit> {
    return { sequence: message.sequence, commit: await this.decode(message.subject, message) };
  }
}
