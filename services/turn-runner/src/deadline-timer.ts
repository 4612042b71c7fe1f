/** Most tool results come back sooner than this, and then no timer has to be stored. */
const STORE_DELAY_MS = 1000;

/**
 * Keeps one session's stored timer equal to its deadline, while this replica holds items of the session.
 *
 * Whoever commits a change of the deadline updates the timer, and acks only afterwards, so a redelivery repairs what a
 * crash has left. Two replicas may update it at the same moment and in the wrong order. So a replica that has written
 * the timer reloads the session and checks the timer against it before it acks.
 */
export class DeadlineTimer {
  readonly #store: (dueMs: number | undefined) => Promise<boolean>;
  readonly #requestPass: () => void;
  /**
   * Set while this replica is responsible for the timer. It holds the deadline that the replica last committed or saw.
   */
  #pending: { readonly dueMs: number | undefined } | undefined;
  /** False if this replica knows that the session has no stored timer, so that there is nothing to cancel. */
  #mayBeStored = false;
  #delay: NodeJS.Timeout | "over" | undefined;
  /** The deadline that the previous pass wrote, which this pass has to check. */
  #written: { readonly dueMs: number | undefined } | undefined;

  /**
   * @param store Sets or cancels the stored timer, and says whether that changed it.
   * @param requestPass Asks for another pass, on a reloaded session.
   */
  constructor(store: (dueMs: number | undefined) => Promise<boolean>, requestPass: () => void) {
    this.#store = store;
    this.#requestPass = requestPass;
  }

  /** Whether it is waiting for the delay to pass, after which it requests a pass. */
  get isDelayed(): boolean {
    return typeof this.#delay === "object";
  }

  /** Call this when an item is redelivered. Its earlier holder may have died before it updated the timer. */
  invalidate(): void {
    this.#mayBeStored = true;
    this.#expect(undefined);
  }

  /** Call this before a commit, with the deadlines before and after it. A commit whose reply is lost may be stored. */
  beforeCommit(before: number | undefined, after: number | undefined): void {
    if (before === after) return;
    // Any deadline may have a timer, except one that this replica has committed and not stored yet.
    if (before !== undefined && before !== this.#pending?.dueMs) this.#mayBeStored = true;
    this.#expect(after);
  }

  /** Takes the next step in setting the stored timer to `dueMs`. Until it returns true, items must not be acked. */
  async update(dueMs: number | undefined): Promise<boolean> {
    const pending = this.#pending;
    if (!pending) return true;
    if (this.#written && this.#written.dueMs === dueMs) return this.#finish();
    if (dueMs === undefined && !this.#mayBeStored) return this.#finish();
    if (dueMs !== undefined && this.#delay !== "over") {
      this.#delay ??= setTimeout(() => {
        this.#delay = "over";
        this.#requestPass();
      }, STORE_DELAY_MS);
      return false;
    }

    // A write that fails may still have been stored.
    this.#mayBeStored = true;
    this.#written = undefined;
    const hasChanged = await this.#store(dueMs);
    // An item was redelivered during the write, and the pass that it has asked for starts over.
    if (this.#pending !== pending) return false;
    if (!hasChanged) return this.#finish();
    this.#written = { dueMs };
    this.#requestPass();
    return false;
  }

  #expect(dueMs: number | undefined): void {
    this.#clear();
    this.#pending = { dueMs };
  }

  #finish(): true {
    this.#clear();
    this.#mayBeStored = false;
    return true;
  }

  #clear(): void {
    if (typeof this.#delay === "object") clearTimeout(this.#delay);
    this.#pending = this.#delay = this.#written = undefined;
  }
}
