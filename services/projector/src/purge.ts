import { backoffDelayMs } from "@turnpike/concurrency";
import { describeError } from "@turnpike/contracts/error";
import type { Address } from "@turnpike/nats";
import {
  hasState,
  openDatabase,
  type Sql,
  type StoredCursor,
  type Transaction,
  withBriefLocks,
} from "@turnpike/projections/store";
import { faultPoint, type ServiceContext } from "@turnpike/service-kit";
import { moveCursor } from "./commit.ts";
import { dropAbandonedSchemas } from "./lock.ts";
import type { ProjectionBuilder } from "./projection-builder.ts";
import { copyRelation, dropCopy, type Relation, relationsToPurge, replaceWithCopy } from "./relation-copy.ts";

/** Large tables are copied a tenth of the time at most, and the erasures that come meanwhile share the next copy. */
const REST_PER_WORK = 9;
/** No rest follows a copy that is as short as this. */
const FREE_MS = 2000;
/** A round that fails for lack of room fills the disk first, so it is not repeated soon. */
const RETRY = { initialDelayMs: 10_000, maxDelayMs: 600_000 };
const NO_PRIVILEGE = "42501";

/** The copying of some tables and partitions, on a connection of its own. */
interface Round {
  readonly builder: ProjectionBuilder;
  readonly connection: Sql;
  readonly startedAt: number;
  /** Those that have not been replaced yet. */
  readonly relations: Set<Relation>;
  /** The sessions whose rows have changed since the copying began. */
  readonly changed: Map<string, Address>;
  outcome?: PromiseSettledResult<void>;
}

/**
 * Gets the bytes of erased rows out of Postgres's files. VACUUM leaves them in the pages, and VACUUM FULL keeps readers
 * out. So each table or partition that held them is copied in the background, while projecting and reading go on, and
 * is then replaced by its copy. That needs no special right, and does not read the log.
 */
export class Purge {
  readonly #context: ServiceContext;
  readonly #sql: Sql;
  #round: Round | undefined;
  #restUntil = 0;
  /** The rounds that have failed since the last one that succeeded. */
  #failures = 0;

  constructor(context: ServiceContext, sql: Sql) {
    this.#context = context;
    this.#sql = sql;
  }

  get isRunning(): boolean {
    return this.#round !== undefined;
  }

  /** Begins whatever the cursor says is left to do, unless a round is under way or has just ended. */
  async start(builder: ProjectionBuilder, leftovers: StoredCursor["leftovers"]): Promise<void> {
    const sql = this.#sql;
    const { schema, cursor } = builder;
    if (this.#round || leftovers === "none") return;
    if (leftovers === "wal") {
      if (cursor.sequence > 0) await dropOldWal(sql);
      await sql`update ${sql(schema)}.cursor set leftovers = 'none' where leftovers = 'wal'`;
      return;
    }
    if (performance.now() < this.#restUntil) return;
    await dropAbandonedSchemas(sql);
    const relations = await relationsToPurge(sql, schema);
    if (relations.length === 0) return;
    const connection = openDatabase(this.#context.databaseUrl, { max: 1 });
    const changed = new Map<string, Address>();
    const round: Round = { builder, connection, startedAt: performance.now(), relations: new Set(relations), changed };
    builder.changedSessions = changed;
    this.#round = round;
    const copyAll = async () => {
      for (const relation of relations) await copyRelation(connection, schema, relation);
    };
    void Promise.allSettled([copyAll()]).then(([outcome]) => {
      round.outcome = outcome;
    });
  }

  /**
   * Swaps the copies in once they are made. If a long query is in the way, the next call tries again. A round that
   * fails is logged and repeated later, so that projecting goes on.
   */
  async finish(builder: ProjectionBuilder): Promise<void> {
    const round = this.#round;
    // Another builder may have changed rows that this round does not know of.
    if (round && round.builder !== builder) return this.cancel();
    if (!round?.outcome) return;
    if (round.outcome.status === "rejected") return this.#fail(round, round.outcome.reason);
    try {
      for (const relation of round.relations) {
        const replaced = await this.#fenced(builder, (transaction) =>
          replaceWithCopy(transaction, builder.schema, relation, [...round.changed.values()]),
        );
        if (!replaced) return;
        round.relations.delete(relation);
        faultPoint("projector.mid-purge");
      }
    } catch (error) {
      return this.#fail(round, error);
    }
    this.#failures = 0;
    await this.cancel();
  }

  /** Ends the round. What it has not replaced stays listed in `erased_from`, so a later round does it. */
  async cancel(leastRestMs = 0): Promise<void> {
    const round = this.#round;
    if (!round) return;
    const now = performance.now();
    this.#restUntil = now + Math.max(leastRestMs, REST_PER_WORK * (now - round.startedAt - FREE_MS));
    this.#round = undefined;
    round.builder.changedSessions = undefined;
    await round.connection.end({ timeout: 0 });
  }

  async #fail({ builder, relations }: Round, error: unknown): Promise<void> {
    await this.cancel(backoffDelayMs(this.#failures++, RETRY));
    this.#context.logger.warn(
      { cause: describeError(error), retryInMs: Math.ceil(this.#restUntil - performance.now()) },
      "The tables that held erased rows could not be copied, so the bytes of those rows stay until a later try succeeds",
    );
    // The copies that were finished take up room that projecting may need.
    await this.#fenced(builder, async (transaction) => {
      for (const relation of relations) await dropCopy(transaction, builder.schema, relation);
    });
  }

  /** Runs a transaction that throws if another projector has moved the cursor. False if a long query is in the way. */
  #fenced({ schema, cursor }: ProjectionBuilder, work: (transaction: Transaction) => Promise<void>): Promise<boolean> {
    return withBriefLocks(this.#sql, async (transaction) => {
      await moveCursor(transaction, schema, cursor, cursor);
      await work(transaction);
      return true;
    });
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
