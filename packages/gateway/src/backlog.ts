import { TurnpikeError } from "@turnpike/contracts/error";
import { isFull } from "@turnpike/nats";

export interface BacklogLimits {
  /** How long a request waits for the log before it goes on without it. */
  readonly waitMs: number;
  /** The most bytes of unfinished writes that are kept for requests that have stopped waiting for them. */
  readonly maxBytes: number;
}

const LIMITS: BacklogLimits = { waitMs: 5000, maxBytes: 64 * 1024 * 1024 };
const RETRY_AFTER_MS = 5000;

/**
 * Decides how long requests wait for the log. While it is slow, unreachable or full, they are answered without waiting
 * and their writes form a backlog in memory. Once that reaches its limit, new requests are refused.
 */
export class WriteBacklog {
  readonly #onError: (error: unknown) => void;
  readonly #limits: BacklogLimits;
  readonly #running = new Set<Promise<unknown>>();
  /** For each waiting request, the function that ends its wait. */
  readonly #waiting = new Set<() => void>();
  /** The writes that the store has refused for lack of space, and that are still being retried. */
  readonly #refused = new Set<Promise<unknown>>();
  #bytes = 0;
  /** Set when a wait times out or an operation fails, and cleared when an operation succeeds. */
  #isUnreachable = false;

  constructor(onError: (error: unknown) => void, limits = LIMITS) {
    this.#onError = onError;
    this.#limits = limits;
  }

  /** Whether any read or write is under way. */
  get isBusy(): boolean {
    return this.#running.size > 0;
  }

  /** Whether writes are being refused for lack of space. Reads still work then. */
  get isStoreFull(): boolean {
    return this.#refused.size > 0;
  }

  /** Throws if the backlog is full. Call it before calling the model, so that a refused request costs nothing. */
  admit(): void {
    if (this.#bytes < this.#limits.maxBytes) return;
    const cause = this.isStoreFull
      ? "Turnpike's storage is full. An operator must erase idle sessions or give NATS more room."
      : "NATS is not storing them. Try again shortly.";
    const message = `The request was not sent to a model, because too many answered requests are waiting to be recorded. ${cause}`;
    throw new TurnpikeError("unavailable", "write_backlog_full", message, { retryAfterMs: RETRY_AFTER_MS });
  }

  /** Notes that the store refused a write for lack of space. Until that write ends, no request waits for any write. */
  noteStoreFull(write: Promise<unknown>): void {
    if (this.#refused.has(write)) return;
    if (!this.isStoreFull) for (const release of this.#waiting) release();
    this.#refused.add(write);
    const forget = () => this.#refused.delete(write);
    write.then(forget, forget);
  }

  /**
   * Resolves when the read has ended, or earlier if the log is slow or unreachable. A failure is reported, not thrown.
   */
  waitForRead(read: Promise<unknown>): Promise<void> {
    return this.#wait(read, undefined);
  }

  /**
   * Like `waitForRead`. If the request stops waiting, `bytes` count toward the backlog's limit until the write ends.
   */
  waitForWrite(write: Promise<unknown>, bytes: number): Promise<void> {
    return this.#wait(write, bytes);
  }

  /** Waits once more, for up to `waitMs`, for the operations that are under way. Call it when shutting down. */
  drain(): Promise<void> {
    this.#isUnreachable = false;
    return this.waitForRead(Promise.allSettled(this.#running));
  }

  #wait(operation: Promise<unknown>, writeBytes: number | undefined): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    let timer: NodeJS.Timeout | undefined;
    let heldBytes = 0;
    const stopWaiting = () => {
      clearTimeout(timer);
      this.#waiting.delete(release);
      resolve();
    };
    const release = () => {
      heldBytes = writeBytes ?? 0;
      this.#bytes += heldBytes;
      stopWaiting();
    };
    const end = (isUnreachable: boolean) => {
      this.#isUnreachable = isUnreachable;
      this.#bytes -= heldBytes;
      this.#running.delete(operation);
      stopWaiting();
    };

    this.#running.add(operation);
    operation.then(
      () => end(false),
      (error: unknown) => {
        this.#onError(error);
        end(!isFull(error));
      },
    );
    if (this.#isUnreachable || (writeBytes !== undefined && this.isStoreFull)) release();
    else {
      this.#waiting.add(release);
      timer = setTimeout(() => {
        this.#isUnreachable = true;
        release();
      }, this.#limits.waitMs);
    }
    return promise;
  }
}
