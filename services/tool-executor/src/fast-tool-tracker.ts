import { QUICK_MS } from "@turnpike/tools";

/**
 * How many fast calls in a row make a tool count as quick. A quick call that overruns has to be made again, and with
 * this number that happens to at most about 2% of a tool's calls.
 */
const IN_A_ROW = 16;

/** Tracks which read-only tools have recently answered quickly on this replica. */
export class FastToolTracker {
  readonly #quickInARow = new Map<string, number>();

  record(tool: string, durationMs: number): void {
    this.#quickInARow.set(tool, durationMs < QUICK_MS ? (this.#quickInARow.get(tool) ?? 0) + 1 : 0);
  }

  isQuick(tool: string): boolean {
    return (this.#quickInARow.get(tool) ?? 0) >= IN_A_ROW;
  }
}
