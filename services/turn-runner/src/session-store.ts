import { encode } from "@turnpike/contracts/codec";
import type { Commit, Event, Position } from "@turnpike/contracts/event";
import { SessionState, Snapshot } from "@turnpike/contracts/state";
import { type Address, addressKey, type Bus, crypt, newKey, type StoredCommit } from "@turnpike/log";
import { byteLength, evolve, initialState, measureMessage } from "@turnpike/session";
import { LRUCache } from "lru-cache";

/** A session as of one of its commits. */
export interface Session {
  readonly state: SessionState;
  /** That commit's sequence. Zero before the first. */
  readonly head: number;
  readonly inbox: Position | undefined;
  /** Commits since the last snapshot. */
  readonly unsaved: number;
}

/** Raise it when SessionState or `evolve` changes meaning. Older snapshots are then ignored. */
const SNAPSHOT_VERSION = 2;
/** A cold walk of scattered commits is slow, so it is kept about this short. */
const SNAPSHOT_EVERY = 24;
const CACHE_BYTES = 64 * 1024 * 1024;
/** Most sessions never speak again, so under a light load the cache would grow for hours. */
const CACHE_MS = 600_000;

const NEW: Session = { state: initialState, head: 0, inbox: undefined, unsaved: 0 };

/** Loads sessions from the log and appends to it. What it caches may be behind, which an append then finds out. */
export class SessionStore {
  readonly #bus: Bus;
  readonly #onError: (error: unknown) => void;
  readonly #cache = new LRUCache<string, Session>({
    maxSize: CACHE_BYTES,
    sizeCalculation: weight,
    ttl: CACHE_MS,
    ttlAutopurge: true,
  });

  constructor(bus: Bus, onError: (error: unknown) => void) {
    this.#bus = bus;
    this.#onError = onError;
  }

  cached(address: Address): Session | undefined {
    return this.#cache.get(addressKey(address));
  }

  /** Keeps a session that this replica has finished with for now. */
  keep(address: Address, session: Session): void {
    this.#cache.set(addressKey(address), session);
  }

  /** Walks back from the head to what is known, or to the snapshot if that is nearer. */
  async load(address: Address, known: Session = NEW): Promise<Session> {
    let base = known;
    const newer: StoredCommit[] = [];
    for await (const stored of this.#bus.log.backwards(address, known.head)) {
      if (newer.length === (known === NEW ? 0 : SNAPSHOT_EVERY)) base = await this.#snapshot(address, known);
      newer.push(stored);
      if (stored.commit.previous <= base.head) break;
    }
    return newer.reduceRight(
      (session, { sequence, commit }) =>
        sequence > session.head
          ? after(session, sequence, commit, commit.events.reduce(evolve, session.state))
          : session,
      base,
    );
  }

  /** `state` is what the events lead to. Returns undefined if another commit came first. */
  async append(
    address: Address,
    session: Session,
    change: { events: Event[]; state: SessionState; inbox: Position | undefined; timeMs: number },
  ): Promise<Session | undefined> {
    const { events, state, inbox, timeMs } = change;
    const snapshotKey = session.unsaved + 1 < SNAPSHOT_EVERY ? undefined : newKey();
    const commit = {
      tenant: address.tenant,
      sessionId: address.sessionId,
      previous: session.head,
      timeMs,
      inbox,
      events,
      snapshotKey,
    };
    const sequence = await this.#bus.log.append(commit);
    if (sequence === undefined) return undefined;
    const next = after(session, sequence, commit, state);
    if (!snapshotKey) return next;
    const head = { generation: this.#bus.log.generation, sequence };
    const encrypted = crypt(snapshotKey, encode(SessionState, state));
    const snapshot = encode(Snapshot, { version: SNAPSHOT_VERSION, head, inbox, state: encrypted });
    this.#bus.snapshots.save(address, snapshot).catch(this.#onError);
    return { ...next, unsaved: 0 };
  }

  /** The snapshot if it is usable and ahead. The log can stand in for one that is not. */
  async #snapshot(address: Address, known: Session): Promise<Session> {
    try {
      const bytes = await this.#bus.snapshots.load(address);
      const { version, head, inbox, state } = Snapshot.decode(bytes ?? new Uint8Array());
      const usable = version === SNAPSHOT_VERSION && head?.generation === this.#bus.log.generation;
      const key = usable && head.sequence > known.head && (await this.#bus.log.at(head.sequence)).commit.snapshotKey;
      return key ? { state: SessionState.decode(crypt(key, state)), head: head.sequence, inbox, unsaved: 0 } : known;
    } catch (error) {
      this.#onError(error);
      return known;
    }
  }
}

function after(session: Session, head: number, { inbox }: Pick<Commit, "inbox">, state: SessionState): Session {
  return { state, head, inbox, unsaved: session.unsaved + 1 };
}

/** Roughly the memory that a session takes. The last request's size stands for its context's where it is known. */
function weight({ state: { recent, context, anchor, turn, hidden } }: Session): number {
  const measure = () => context.reduce((bytes, { message }) => bytes + measureMessage(message, byteLength), 0);
  return 2000 + 150 * recent.length + 500 * context.length + (anchor && !turn && !hidden ? anchor.bytes : measure());
}
