/**
 * A map for short-lived entries, such as those that every turn adds and deletes. When a plain Map replaces its hash
 * table, the old table keeps its entries and points to the new one. Once one such table is in V8's old space, all later
 * entries survive young-generation collections, along with everything they refer to, which in effect is every turn's
 * data. This map clears an entry's value on deletion, so that the value can be collected.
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

  /** Deletes the key, and returns the value that it had. */
  delete(key: Key): Value | undefined {
    const box = this.#boxes.get(key);
    if (!box) return undefined;
    const { value } = box;
    box.value = undefined;
    this.#boxes.delete(key);
    return value;
  }

  /** Iterates over the entries, oldest first. */
  *[Symbol.iterator](): Generator<[Key, Value]> {
    for (const [key, { value }] of this.#boxes) yield [key, value as Value];
  }
}
