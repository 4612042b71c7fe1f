import { FairShare } from "./fair-share.ts";

/**
 * Shares a fixed number of slots among tenants. A slot that comes free goes to the waiting tenant that holds the
 * fewest, and tenants that hold the same number take turns. Items with the same key wait together for one slot.
 *
 * ```ts
 * function start(item: Item) {
 *   if (!queue.acquire(item.tenant)) return queue.enqueue(item.tenant, item.id, item);
 *   void run(item).finally(() => queue.release(item.tenant).forEach(start));
 * }
 * ```
 */
export class FairQueue<Item> {
  readonly #capacity: number;
  readonly #slots = new FairShare();
  /** The waiting items, by tenant and then by key. Both maps are in the order in which they will be served. */
  readonly #waiting = new Map<string, Map<string, Item[]>>();
  #size = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** How many items are waiting. */
  get size(): number {
    return this.#size;
  }

  /** Takes a slot for the tenant, or returns false if none is free. */
  acquire(tenant: string): boolean {
    if (this.#slots.total >= this.#capacity) return false;
    this.#slots.add(tenant, 1);
    return true;
  }

  enqueue(tenant: string, key: string, item: Item): void {
    const byKey = this.#waiting.get(tenant) ?? new Map<string, Item[]>();
    const items = byKey.get(key) ?? [];
    items.push(item);
    this.#waiting.set(tenant, byKey.set(key, items));
    this.#size++;
  }

  /** Frees one of the tenant's slots. Returns the items whose turn it is, for which the caller acquires the slot. */
  release(tenant: string): Item[] {
    this.#slots.remove(tenant, 1);
    const next = this.#slots.lightest(this.#waiting.keys());
    if (next === undefined) return [];
    const byKey = this.#waiting.get(next) as Map<string, Item[]>;
    const [key, items] = byKey.entries().next().value as [string, Item[]];
    byKey.delete(key);
    // The tenant goes to the back, behind others that hold the same number of slots.
    this.#waiting.delete(next);
    if (byKey.size > 0) this.#waiting.set(next, byKey);
    this.#size -= items.length;
    return items;
  }

  /** Removes and returns all the items that are waiting. */
  clear(): Item[] {
    const items = [...this.#waiting.values()].flatMap((byKey) => [...byKey.values()].flat());
    this.#waiting.clear();
    this.#size = 0;
    return items;
  }
}
