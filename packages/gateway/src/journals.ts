import { type Address, addressKey } from "@turnpike/log";
import type { ServiceContext } from "@turnpike/service";
import { LRUCache } from "lru-cache";
import { Journal } from "./journal.ts";

const CACHED_SESSIONS = 2000;
const PATIENCE_MS = 5000;

/** The journals of recent sessions. An outage of the log delays evidence, and never stops an answer. */
export class Journals {
  readonly #context: ServiceContext;
  readonly #cache = new LRUCache<string, Journal>({ max: CACHED_SESSIONS });
  readonly #pending = new Set<Promise<unknown>>();
  /** The log has not answered since something waited for it in vain, so nothing else waits. */
  #away = false;
  readonly #stopListening: () => void;

  constructor(context: ServiceContext) {
    this.#context = context;
    this.#stopListening = context.bus.live.onNudge("gateways", (erased) => this.#cache.delete(addressKey(erased)));
  }

  /** Other requests are waiting for the log. */
  get isBusy(): boolean {
    return this.#pending.size > 0;
  }

  of(address: Address): Journal {
    const key = addressKey(address);
    let journal = this.#cache.get(key);
    if (!journal) {
      journal = new Journal(this.#context.bus.log, address);
      this.#cache.set(key, journal);
    }
    return journal;
  }

  /** Waits for a read or a write, but only briefly. The work goes on, and its failure is logged. */
  attend(work: Promise<unknown>): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(() => {
      this.#away = true;
      resolve();
    }, PATIENCE_MS);
    const settle = (away: boolean) => {
      this.#away = away;
      this.#pending.delete(work);
      clearTimeout(timer);
      resolve();
    };
    this.#pending.add(work);
    work.then(
      () => settle(false),
      (error: unknown) => {
        this.#context.logger.error({ err: error }, "Cannot read or write a gateway session's evidence.");
        settle(true);
      },
    );
    if (this.#away) resolve();
    return promise;
  }

  /** Gives the writes that are under way a last chance. */
  close(): Promise<void> {
    this.#stopListening();
    this.#away = false;
    return this.attend(Promise.allSettled(this.#pending));
  }
}
