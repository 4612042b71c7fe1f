import { hash } from "node:crypto";
import { DiscardPolicy } from "@nats-io/jetstream";
import { type Lazy, lazy, retry } from "@turnpike/concurrency";
import { encode } from "@turnpike/contracts/codec";
import { IndexEntry, type IndexedSession } from "@turnpike/contracts/request";
import {
  type Address,
  compareAndSet,
  ensureStream,
  isOutage,
  type Nats,
  purge,
  type Removal,
  type VersionedStore,
  withReservedSpace,
} from "@turnpike/nats";

const STREAM = "HISTORIES";
/** The last token of the subject of an entry that no single process owns. */
const SHARED = "shared";
/** Long enough for a NATS cluster to elect a leader. */
const DURING_OUTAGE = { timeoutMs: 10_000, shouldRetry: isOutage, unref: true };
/** A shared entry lists at most this many sessions: its first, and the newest ones. */
const MAX_SESSIONS = 8;
/** An ambiguous entry whose list is full takes a session only this often, so a common greeting costs almost no writes. */
const REFRESH_MS = 60_000;

/** Names an entry of the index. */
export interface IndexKey {
  readonly tenant: string;
  /** A value from `indexDigest`. */
  readonly digest: string;
  /** The process that writes the entry. An entry without one is shared by all processes. */
  readonly owner?: string;
}

/** Hashes the fields as JSON, so that their boundaries are unambiguous. The result is safe as a token of a subject. */
export function indexDigest(...fields: readonly unknown[]): string {
  return hash("sha256", JSON.stringify(fields), "base64url").slice(0, 22);
}

/**
 * Finds the session of a request that names none, from a digest of what the request holds. Each digest has a subject of
 * its own, so the cost of a look-up does not depend on the number of conversations. The stream is created on first use.
 */
export class HistoryIndex {
  readonly #nats: Nats;
  readonly #open: Lazy<unknown>;

  constructor(nats: Nats) {
    this.#nats = nats;
    const config = { name: STREAM, subjects: ["tp.history.>"], max_msgs_per_subject: 1, discard: DiscardPolicy.Old };
    this.#open = lazy(() => ensureStream(nats, config, { groupCommit: true }));
  }

  /**
   * Returns the session that has this history, if only one ever had it. If two did, nothing says which of them the
   * request belongs to, and each may hold files, memories and tool results that the other's caller must not get.
   */
  async find(key: IndexKey): Promise<IndexedSession | undefined> {
    const first = await this.first(key);
    return first?.isAmbiguous ? undefined : first?.session;
  }

  /** Returns the first session that had this history, and whether any other has had it since. */
  async first(key: IndexKey): Promise<{ session: IndexedSession; isAmbiguous: boolean } | undefined> {
    const { value } = await this.#use(() => this.#entry(key).read());
    return value?.sessions[0] && { session: value.sessions[0], isAmbiguous: value.isAmbiguous };
  }

  /**
   * Records that a session has a history. Call it before the caller gets the end of the answer, so that the caller's
   * next request sees any ambiguity. An ambiguous entry lasts until all the sessions that it lists are erased.
   */
  async add(key: IndexKey, session: IndexedSession): Promise<void> {
    const change = (entry: IndexEntry | undefined): IndexEntry | undefined => {
      if (!entry) return { sessions: [session], isAmbiguous: false, timeMs: 0 };
      const isFresh = entry.sessions.length === MAX_SESSIONS && Date.now() - entry.timeMs < REFRESH_MS;
      if (isFresh || entry.sessions.some(({ sessionId }) => sessionId === session.sessionId)) return undefined;
      const kept = entry.sessions.length < MAX_SESSIONS ? entry.sessions : entry.sessions.toSpliced(1, 1);
      return { sessions: [...kept, session], isAmbiguous: true, timeMs: Date.now() };
    };
    // Most histories are new, so the first try writes without reading.
    await this.#use(() => compareAndSet(this.#entry(key), change, { value: undefined, revision: 0 }));
  }

  /** Replaces the sessions of an entry that this process owns. */
  async set(key: Required<IndexKey>, sessions: IndexedSession[]): Promise<void> {
    const body = encode(IndexEntry, { sessions, isAmbiguous: false, timeMs: 0 });
    await this.#use(() => this.#nats.batching.store(subjectOf(key), body, {}));
  }

  /** Lists the processes that own an entry for a digest. */
  ownersOf(key: IndexKey): Promise<string[]> {
    const { batching, manager } = this.#nats;
    const filter = subjectOf({ ...key, owner: "*" });
    return this.#use(async () => {
      // Most digests have no entry, and a read says so more cheaply than a listing.
      if (!(await batching.read(STREAM, { last_by_subj: filter }))) return [];
      const { subjects = {} } = (await manager.streams.info(STREAM, { subjects_filter: filter })).state;
      return Object.keys(subjects).map((subject) => subject.slice(subject.lastIndexOf(".") + 1));
    });
  }

  /** Removes an entry's newest session and returns it. Of several replicas that ask at once, only one gets it. */
  async take(key: IndexKey): Promise<IndexedSession | undefined> {
    const rest = (entry: IndexEntry | undefined) =>
      entry?.sessions.length ? { ...entry, sessions: entry.sessions.slice(0, -1) } : undefined;
    const { previous, revision } = await this.#use(() => compareAndSet(this.#entry(key), rest));
    if (previous && previous.sessions.length <= 1) {
      await this.#use(() => purge(this.#nats, STREAM, subjectOf(key), { upTo: revision }));
    }
    return previous?.sessions.at(-1);
  }

  /** Removes a session from all the entries for a digest, and removes the entries that list no other session. */
  async remove({ tenant, sessionId }: Address, digest: string, removal: Removal): Promise<void> {
    for (const owner of await this.ownersOf({ tenant, digest })) {
      const key = { tenant, digest, owner };
      const withoutSession = (entry: IndexEntry | undefined) => {
        const sessions = entry?.sessions.filter((session) => session.sessionId !== sessionId) ?? [];
        return entry && sessions.length > 0 && sessions.length < entry.sessions.length
          ? { ...entry, sessions }
          : undefined;
      };
      const { previous, revision } = await withReservedSpace(this.#nats, () =>
        compareAndSet(this.#entry(key), withoutSession),
      );
      const listsNoOther = previous?.sessions.every((session) => session.sessionId === sessionId);
      if (listsNoOther) await removal(this.#nats, STREAM, subjectOf(key), { upTo: revision });
    }
  }

  #entry(key: IndexKey): VersionedStore<IndexEntry | undefined, IndexEntry> {
    const { batching } = this.#nats;
    const subject = subjectOf(key);
    return {
      async read() {
        const message = await batching.read(STREAM, { last_by_subj: subject });
        return { value: message && IndexEntry.decode(message.data), revision: message?.sequence ?? 0 };
      },
      write: (entry, lastSubjectSequence) =>
        batching.store(subject, encode(IndexEntry, entry), { expect: { lastSubjectSequence } }),
    };
  }

  #use<Result>(operation: () => Promise<Result>): Promise<Result> {
    return retry(() => this.#open().then(operation), DURING_OUTAGE);
  }
}

function subjectOf({ tenant, digest, owner = SHARED }: IndexKey): string {
  return `tp.history.${tenant}.${digest}.${owner}`;
}
