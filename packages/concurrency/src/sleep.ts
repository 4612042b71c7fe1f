export interface SleepOptions {
  readonly signal?: AbortSignal | undefined;
  /** Lets a Node process exit during the wait. */
  readonly unref?: boolean | undefined;
}

/** Resolves after the delay, or as soon as the signal aborts. It uses only timers that browsers have too. */
export function sleep(delayMs: number, { signal, unref }: SleepOptions): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, delayMs);
    // A browser's timer is only a number.
    if (unref) (timer as { unref?(): void }).unref?.();
    signal?.addEventListener("abort", wake);
  });
}
