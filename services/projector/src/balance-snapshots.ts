import type { StoredCommit } from "@turnpike/event-store";
import type { ServiceContext } from "@turnpike/service-kit";

/** A replica reads this many charges in well under a second. */
const CHARGES_PER_SNAPSHOT = 20_000;

/**
 * Keeps a recent snapshot of each busy tenant's balance. Replicas save one only for a tenant that has a budget, so
 * without this, the calls under a tenant's first budget would wait while its whole ledger is read.
 */
export class BalanceSnapshots {
  readonly #context: ServiceContext;
  readonly #chargesSinceSave = new Map<string, number>();
  readonly #saving = new Set<string>();

  constructor(context: ServiceContext) {
    this.#context = context;
  }

  /** Call it with each batch that has been projected. It does not wait for a snapshot. */
  count(commits: readonly StoredCommit[]): void {
    for (const { commit } of commits) {
      const { tenant, ledger } = commit;
      if (!ledger?.ended.length) continue;
      // The count starts anywhere, so that a projector that is often restarted still saves as often on average.
      const earlier = this.#chargesSinceSave.get(tenant) ?? Math.random() * CHARGES_PER_SNAPSHOT;
      const charges = earlier + ledger.ended.length;
      const isDue = charges >= CHARGES_PER_SNAPSHOT && !this.#saving.has(tenant);
      this.#chargesSinceSave.set(tenant, isDue ? 0 : charges);
      if (isDue) void this.#save(tenant);
    }
  }

  async #save(tenant: string): Promise<void> {
    const { ledger, logger } = this.#context;
    this.#saving.add(tenant);
    await ledger.saveBalance(tenant).catch((err: unknown) => logger.warn({ err, tenant }, "A balance was not saved"));
    this.#saving.delete(tenant);
  }
}
