import { jitter } from "@turnpike/concurrency";
import type { StoredCommit } from "@turnpike/event-store";
import type { ServiceContext } from "@turnpike/service-kit";

/** A replica reads this many charges in well under a second. */
const CHARGES_PER_SNAPSHOT = 20_000;

interface TenantProgress {
  /** The sequence of the newest entry that has been projected. */
  sequence: number;
  /** How many more charges make the tenant worth a reader. */
  chargesToGo: number;
  reader?: ReturnType<ServiceContext["ledger"]["openReader"]> | undefined;
}

/**
 * Keeps a recent snapshot of each busy tenant's balance. Replicas save one only for a tenant that has a budget, so
 * without this, the calls under a tenant's first budget would wait while its whole ledger is read. A tenant's ledger is
 * read once, from its last snapshot on. After that, the balance counts the entries that the projector has decoded anyway.
 */
export class BalanceSnapshots {
  readonly #context: ServiceContext;
  readonly #tenants = new Map<string, TenantProgress>();

  constructor(context: ServiceContext) {
    this.#context = context;
  }

  /** Call it with each batch that has been projected. It does not wait for a snapshot. */
  count(commits: readonly StoredCommit[]): void {
    for (const { sequence, commit } of commits) {
      if (!commit.ledger) continue;
      // The count starts anywhere, so that a projector that is often restarted still saves as often on average.
      const progress = this.#tenants.get(commit.tenant) ?? {
        sequence: 0,
        chargesToGo: jitter(1, CHARGES_PER_SNAPSHOT),
      };
      this.#tenants.set(commit.tenant, progress);
      progress.chargesToGo -= commit.ledger.ended.length;
      if (progress.reader) progress.reader.hear({ sequence, previous: progress.sequence, commit });
      else if (progress.chargesToGo <= 0) this.#openReader(commit.tenant, progress);
      progress.sequence = sequence;
    }
  }

  #openReader(tenant: string, progress: TenantProgress): void {
    const { ledger, logger } = this.#context;
    progress.reader = ledger.openReader(tenant, CHARGES_PER_SNAPSHOT);
    progress.reader.catchUp().catch((err: unknown) => {
      logger.warn({ err, tenant }, "A balance could not be read, so its snapshot is not renewed for now");
      progress.reader = undefined;
      progress.chargesToGo = CHARGES_PER_SNAPSHOT;
    });
  }
}
