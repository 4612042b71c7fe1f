/**
 * A map for entries that come and go with every turn.
 *
 * The tables that a Map outgrows keep their entries, and each points to the next. Once one of them is in V8's old
 * space, all later entries therefore survive the young collections, with all that they refer to: in effect, every
 * turn. Here a deleted entry lets go of its value.
 */
export class InFlight<Key extends string | number, Value> {
  readonly #boxes = new Map<Key, { value: Value | undefined }>();

  get size(): number {
    return this.#boxes.size;
  }

  get(key: Key): Value | undefined {
    return this.#boxes.get(key)?.value;
  }

  set(key: Key, value: Value): void {
    this.#boxes.set(key, { value });
  }

  /** Returns the value that it had. */
  delete(key: Key): Value | undefined {
    const box = this.#boxes.get(key);
    if (!box) return undefined;
    const { value } = box;
    box.value = undefined;
    this.#boxes.delete(key);
    return value;
  }

  /** Oldest first. */
  *[Symbol.iterator](): Generator<[Key, Value]> {
    for (const [key, { value }] of this.#boxes) yield [key, value as Value];
  }
}
