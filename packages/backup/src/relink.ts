import type { Commit } from "@turnpike/contracts/event";
import { addressKey } from "@turnpike/nats";

/** A restored log has no gaps where sessions were erased, so its commits get new sequences and their links follow. */
export class Relinker {
  /** The old sequences, ascending. Each one's place, from 1, is its new one. */
  readonly #old: number[] = [];
  /** By session. Following these, a link can never lead into another session. */
  readonly #heads = new Map<string, number>();

  /** Changes the commit, and returns its new sequence. */
  relink(commit: Commit, sequence: number): number {
    // An entry of the ledger has no links.
    if (commit.ledger) return this.#old.push(sequence);
    const key = addressKey(commit);
    if (commit.previous > 0) commit.previous = this.#heads.get(key) ?? 0;
    for (const { kind } of commit.events) {
      const admitted =
        kind?.$case === "messageAdmitted" ? kind.value : kind?.$case === "messageRepeated" && kind.value.first;
      if (admitted) admitted.after = this.#countUpTo(admitted.after);
    }
    this.#heads.set(key, this.#old.push(sequence));
    return this.#old.length;
  }

  #countUpTo(sequence: number): number {
    let [low, high] = [0, this.#old.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#old[middle] as number) <= sequence) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
