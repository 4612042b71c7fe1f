import type { InboxItem } from "@turnpike/contracts/work";
import { addressKey, type Delivery } from "@turnpike/log";

type Items = Delivery<InboxItem>[];

/** Shares a replica's places among tenants. A place that comes free goes to the waiting tenant that has the fewest. */
export class FairShare {
  readonly #places: number;
  readonly #taken = new Map<string, number>();
  #takenInAll = 0;
  /** By tenant and session, each in the order of arrival. */
  readonly #waiting = new Map<string, Map<string, Items>>();
  #waitingItems = 0;

  constructor(places: number) {
    this.#places = places;
  }

  get waitingItems(): number {
    return this.#waitingItems;
  }

  /** Gives the item's session a place. If there is none, it keeps the item and returns false. */
  enter(delivery: Delivery<InboxItem>): boolean {
    const { tenant } = delivery.address;
    if (this.#takenInAll < this.#places) {
      this.#count(tenant, 1);
      return true;
    }
    const key = addressKey(delivery.address);
    const sessions = this.#waiting.get(tenant) ?? new Map<string, Items>();
    const items = sessions.get(key) ?? [];
    items.push(delivery);
    this.#waiting.set(tenant, sessions.set(key, items));
    this.#waitingItems++;
    return false;
  }

  /** Frees a place. Returns the items of the session that is next, if one is waiting, to be entered again. */
  leave(tenant: string): Items {
    this.#count(tenant, -1);
    const taken = (one: string) => this.#taken.get(one) ?? 0;
    let next: string | undefined;
    for (const one of this.#waiting.keys()) if (next === undefined || taken(one) < taken(next)) next = one;
    return next === undefined ? [] : this.#takeOldest(next);
  }

  /** Lets other replicas have the items that are waiting. */
  releaseWaiting(): void {
    for (const [tenant, sessions] of [...this.#waiting]) {
      while (sessions.size > 0) for (const item of this.#takeOldest(tenant)) item.release();
    }
  }

  #takeOldest(tenant: string): Items {
    const sessions = this.#waiting.get(tenant) as Map<string, Items>;
    const [key, items] = sessions.entries().next().value as [string, Items];
    sessions.delete(key);
    // It goes to the back, so that tenants with as many places take turns.
    this.#waiting.delete(tenant);
    if (sessions.size > 0) this.#waiting.set(tenant, sessions);
    this.#waitingItems -= items.length;
    return items;
  }

  #count(tenant: string, change: number): void {
    this.#taken.set(tenant, (this.#taken.get(tenant) ?? 0) + change);
    this.#takenInAll += change;
  }
}
