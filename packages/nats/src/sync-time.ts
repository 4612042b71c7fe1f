const WINDOW_MS = 10_000;

/**
 * Estimates how long the disk under NATS takes to sync. A measurement also includes time spent waiting for other work,
 * so the estimate is the least of the recent ones.
 */
export class SyncTime {
  #least = Infinity;
  #leastBefore = Infinity;
  #windowEnd = 0;

  /** Zero until something has been measured. */
  get ms(): number {
    const least = Math.min(this.#least, this.#leastBefore);
    return least === Infinity ? 0 : least;
  }

  /** Records that a number of syncs, which began at `start` by `performance.now()`, have just ended. */
  record(syncs: number, start: number): void {
    const now = performance.now();
    if (now > this.#windowEnd) {
      this.#leastBefore = this.#least;
      this.#least = Infinity;
      this.#windowEnd = now + WINDOW_MS;
    }
    this.#least = Math.min(this.#least, (now - start) / syncs);
  }
}
