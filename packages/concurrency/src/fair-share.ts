/**
 * Counts how much of a shared resource each tenant uses, and says who may have more. The less a tenant uses, the
 * stronger its claim. Work that cannot wait asks `allows`, and work that can wait goes in a `FairQueue`.
 *
 * ```ts
 * if (!requests.allows(tenant, 1, maxRequests)) throw overloaded();
 * requests.add(tenant, 1);
 * ```
 */
export class FairShare {
  readonly #used = new Map<string, number>();
  #total = 0;

  /** What all tenants use together. */
  get total(): number {
    return this.#total;
  }

  /**
   * Whether the tenant may take `amount` more. It may if it would then use no more than is free now. With small
   * amounts, that is half of the capacity that other tenants leave unused: one busy tenant gets half of the whole, and
   * two get a third each. A large amount may take all that is free, but only for a tenant that uses nothing yet.
   */
  allows(tenant: string, amount: number, capacity: number): boolean {
    return this.#usedBy(tenant) + amount <= capacity - this.#total;
  }

  /** The one of these tenants that uses least. Of several that use the same, it is the first. */
  lightest(tenants: Iterable<string>): string | undefined {
    let lightest: string | undefined;
    for (const tenant of tenants) {
      if (lightest === undefined || this.#usedBy(tenant) < this.#usedBy(lightest)) lightest = tenant;
    }
    return lightest;
  }

  add(tenant: string, amount: number): void {
    this.#used.set(tenant, this.#usedBy(tenant) + amount);
    this.#total += amount;
  }

  remove(tenant: string, amount: number): void {
    this.add(tenant, -amount);
  }

  #usedBy(tenant: string): number {
    return this.#used.get(tenant) ?? 0;
  }
}
