import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Event } from "@turnpike/contracts/event";
import { type Bookmark, GatewayState } from "@turnpike/contracts/gateway";
import type { Address, Bus, StoredCommit } from "@turnpike/log";

/** Gives the events of one request. It takes its numbers from `state`, and leaves its bookmark there. */
export type Entry = (state: GatewayState, isFirst: boolean) => Event[];

/** This many conversations of one session can run side by side, and a search reads back no more commits. */
const REMEMBERED = 128;
const WRITE_PATIENCE_MS = 60_000;
const RETRY_MS = 250;

const NEW_SESSION = GatewayState.create();

/**
 * One replica's view of a gateway session's log. Requests never wait for each other. When they end they are written in
 * order, and numbered only then, against the session's head: so two replicas never give out one number, and a replica
 * that wrote last needs no read.
 */
export class Journal {
  readonly #log: Bus["log"];
  readonly #address: Address;
  #head = { sequence: 0, state: NEW_SESSION };
  /** Oldest first. */
  #bookmarks: { sequence: number; bookmark: Bookmark }[] = [];
  /** Every commit up to here has been seen. */
  #readUpTo = 0;
  #next: { entries: Entry[]; written: Promise<void> } | undefined;
  #idle: Promise<unknown> = Promise.resolve();
  /** The digest of the last history that the log was searched for in vain, as it is for the examples in a prompt. */
  foreignHistory = "";

  constructor(log: Bus["log"], address: Address) {
    this.#log = log;
    this.#address = address;
  }

  /** The newest bookmark that passes the test. */
  find(test: (bookmark: Bookmark) => boolean): Bookmark | undefined {
    return this.#bookmarks.findLast(({ bookmark }) => test(bookmark))?.bookmark;
  }

  ratingOf(stage: number): number | undefined {
    const { ratedStage, rating } = this.#head.state;
    return ratedStage === stage ? rating : undefined;
  }

  /** Reads what other replicas have written, newest first, until `isEnough`. */
  async catchUp(isEnough: () => boolean): Promise<void> {
    await this.#idle;
    let [newest, read] = [0, 0];
    for await (const stored of this.#log.backwards(this.#address, this.#readUpTo)) {
      newest ||= stored.sequence;
      this.#take(stored);
      if (++read === REMEMBERED) break;
      if (isEnough() && stored.commit.previous > this.#readUpTo) return;
    }
    this.#readUpTo = Math.max(this.#readUpTo, newest);
  }

  /** Entries that arrive during a write share the next one. */
  write(entry: Entry): Promise<void> {
    if (!this.#next) {
      const entries: Entry[] = [];
      const written = this.#idle.then(() => {
        this.#next = undefined;
        return this.#commit(entries);
      });
      this.#next = { entries, written };
      // The failure is reported through `written`.
      this.#idle = written.catch(() => {});
    }
    this.#next.entries.push(entry);
    return this.#next.written;
  }

  async #commit(entries: readonly Entry[]): Promise<void> {
    const commitId = randomUUID();
    const giveUpAt = Date.now() + WRITE_PATIENCE_MS;
    /** The head at the first try whose answer was lost. */
    let unsureAfter: number | undefined;
    for (;;) {
      const previous = this.#head.sequence;
      const gateway = { ...this.#head.state, commitId, bookmarks: [] };
      const events = entries.flatMap((entry, index) => entry(gateway, this.#head.state === NEW_SESSION && index === 0));
      const { tenant, sessionId } = this.#address;
      const commit = { tenant, sessionId, previous, timeMs: Date.now(), inbox: undefined, events, gateway };
      try {
        const sequence = await this.#log.append(commit);
        if (sequence !== undefined) {
          if (this.#readUpTo === previous) this.#readUpTo = sequence;
          return this.#take({ sequence, commit });
        }
        if (await this.#findHead(commitId, unsureAfter)) return;
      } catch (error) {
        if (Date.now() > giveUpAt) throw error;
        unsureAfter ??= previous;
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }

  /** After a conflict. Says whether the rival was an earlier try of the same commit. */
  async #findHead(commitId: string, unsureAfter: number | undefined): Promise<boolean> {
    const head = await this.#log.head(this.#address);
    // The head may also have gone back, as when the session was removed.
    this.#head = { sequence: 0, state: NEW_SESSION };
    if (!head?.commit.gateway) [this.#bookmarks, this.#readUpTo] = [[], 0];
    if (head) this.#take(head);
    if (unsureAfter === undefined) return false;
    const since = await this.#log.since(this.#address, unsureAfter);
    return since.some(({ commit }) => commit.gateway?.commitId === commitId);
  }

  #take({ sequence, commit }: { sequence: number; commit: Pick<StoredCommit["commit"], "gateway"> }): void {
    const state = commit.gateway ?? NEW_SESSION;
    if (sequence > this.#head.sequence) this.#head = { sequence, state };
    const place = this.#bookmarks.findLastIndex((known) => known.sequence <= sequence);
    if (this.#bookmarks[place]?.sequence === sequence) return;
    this.#bookmarks.splice(place + 1, 0, ...state.bookmarks.map((bookmark) => ({ sequence, bookmark })));
    this.#bookmarks.splice(0, this.#bookmarks.length - REMEMBERED);
  }
}
