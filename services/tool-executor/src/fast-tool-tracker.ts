import { QUICK_MS } from "@turnpike/tools";

/** A quick call that overruns is made again. With this many, at most about 2% of a tool's calls are. */
const IN_A_ROW = 16;

/** Which read-only tools have lately answered quickly on this replica. */
export class FastToolTracker {
  readonly #quickInARow = new Map<string, number>();

  record(tool: string, durationMs: number): void {
    this.#quickInARow.set(tool, durationMs < QUICK_MS ? (this.#quickInARow.get(tool) ?? 0) + 1 : 0);
  }

  isQuick(tool: string): boolean {
    return (this.#quickInARow.get(tool) ?? 0) >= IN_A_ROW;
  }
}
