import { type BackoffOptions, backoffDelayMs } from "./backoff.ts";
import { type SleepOptions, sleep } from "./sleep.ts";

export interface RetryOptions extends BackoffOptions, SleepOptions {
  /** How long after the first try began a retry may still begin. It never interrupts a try. The default is no limit. */
  readonly timeoutMs?: number;
  /** The most tries, including the first. The default is no limit. */
  readonly maxAttempts?: number;
  /** Says whether another try could succeed. By default every error is retried. */
  readonly shouldRetry?: (error: unknown) => boolean;
  /** The wait that a server asked for, which is added to the back-off. By default it is the error's `retryAfterMs`. */
  readonly retryAfterMs?: (error: unknown) => number | undefined;
  /** Called before each wait, for logging. */
  readonly onRetry?: (error: unknown) => void;
}

/**
 * Runs an operation until it succeeds, with exponential back-off between the tries. When it gives up, it rejects with
 * the last error. Once the signal has aborted, it starts no further try and rejects with the signal's reason.
 * A first try that succeeds costs one promise, and no timer or listener.
 *
 * ```ts
 * const sequence = await retry(() => bus.inbox.push(address, item, id), { timeoutMs: 10_000, shouldRetry: isOutage });
 * ```
 *
 * @param operation Receives the number of tries that have failed so far.
 */
export async function retry<Result>(
  operation: (failures: number) => Result | PromiseLike<Result>,
  options: RetryOptions,
): Promise<Result> {
  const giveUpAt = options.timeoutMs === undefined ? Infinity : performance.now() + options.timeoutMs;
  for (let failures = 0; ; failures++) {
    options.signal?.throwIfAborted();
    try {
      return await operation(failures);
    } catch (error) {
      const { maxAttempts = Infinity, shouldRetry, retryAfterMs = retryAfterOf, onRetry } = options;
      if (failures + 1 >= maxAttempts || (shouldRetry && !shouldRetry(error))) throw error;
      const askedMs = retryAfterMs(error) ?? 0;
      const remainingMs = giveUpAt - performance.now();
      if (askedMs >= remainingMs) throw error;
      onRetry?.(error);
      // The last wait is cut short, so that one try is made at the very end of the timeout.
      await sleep(Math.min(askedMs + backoffDelayMs(failures, options), Math.ceil(remainingMs)), options);
    }
  }
}

function retryAfterOf(error: unknown): number | undefined {
  const askedMs = error instanceof Error && "retryAfterMs" in error ? error.retryAfterMs : undefined;
  return typeof askedMs === "number" ? askedMs : undefined;
}
