import {
  type Cursor,
  hasState,
  LIVE,
  NEXT,
  resetSchema,
  type Sql,
  type StoredCursor,
} from "@turnpike/projections/store";

/** A large log is rebuilt for erasures a tenth of the time at most, and all that came meanwhile share one rebuild. */
const REST_PER_WORK = 9;
/** A rebuild as short as this earns no rest. */
const FREE_MS = 2000;
const NO_PRIVILEGE = "42501";

/**
 * Gets the bytes of erased rows out of Postgres's files. VACUUM leaves them in the pages, and VACUUM FULL keeps readers
 * out, so the tables are rebuilt beside the live ones, whose files go with the swap. That needs no special right.
 */
export class Scrubber {
  readonly #sql: Sql;
  readonly #generation: number;
  #startedAt: number | undefined;
  #restUntil = 0;

  constructor(sql: Sql, generation: number) {
    this.#sql = sql;
    this.#generation = generation;
  }

  /** Takes the next step, while no rebuild is under way. Returns the cursor of the one that it starts, if any. */
  async step({ leftovers }: StoredCursor, head: number): Promise<Cursor | undefined> {
    const now = performance.now();
    if (this.#startedAt !== undefined) this.#restUntil = now + REST_PER_WORK * (now - this.#startedAt - FREE_MS);
    this.#startedAt = undefined;

    if (leftovers === "wal") {
      if (head > 0) await dropOldWal(this.#sql);
      await this.#sql`update ${this.#sql(LIVE)}.cursor set leftovers = 'none' where leftovers = 'wal'`;
    }
    if (leftovers !== "rows" || now < this.#restUntil) return undefined;
    this.#startedAt = now;
    return resetSchema(this.#sql, NEXT, this.#generation);
  }
}

/** A server that recycles its segments would only rename them, so it is spared the checkpoint. */
async function dropOldWal(sql: Sql): Promise<void> {
  try {
    const switched = await sql`select pg_switch_wal() where not current_setting('wal_recycle')::bool`;
    if (switched.length > 0) await sql`checkpoint`;
  } catch (error) {
    if (!hasState(error, NO_PRIVILEGE)) throw error;
  }
}
