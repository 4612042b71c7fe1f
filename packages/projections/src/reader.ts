import { setTimeout as delay } from "node:timers/promises";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { Bus } from "@turnpike/event-store";
import { lastSequenceIn, nextIn, type Scope, scopeKey } from "@turnpike/event-store";
import type { ServiceContext } from "@turnpike/service-kit";
import {
  CATCH_UP_SUBJECT,
  isOutage,
  LIVE,
  openDatabase,
  projectedUpTo,
  readCursor,
  type Sql,
  STAGING,
} from "./store/index.ts";

const TIMEOUT_MS = 5000;
const ASK_AGAIN_MS = 200;

/** Runs queries on tables that hold the commits which a tenant or a session had stored before the call. */
export class ProjectionReader {
  readonly #bus: Bus;
  readonly #databaseUrl: string;
  #sql: Sql | undefined;

  constructor({ bus, databaseUrl }: Pick<ServiceContext, "bus" | "databaseUrl">) {
    this.#bus = bus;
    this.#databaseUrl = databaseUrl;
  }

  /** Without a scope, it waits for the whole log. */
  async read<Result>(scope: Scope | undefined, query: (sql: Sql) => Promise<Result>): Promise<Result> {
    const key = scope && scopeKey(scope);
    const { log, nats } = this.#bus;
    // NATS would look through all of a tenant's sessions to find its newest commit. So a tenant's read takes the log's
    // head as its bound, and asks only whether the tenant has a commit between the cursor and that.
    const isSession = scope?.sessionId !== undefined;
    const findTarget = () => (isSession ? (key ? lastSequenceIn(nats, key) : 0) : log.lastSequence());
    let target = await findTarget();
    const holdsTenant = async (reached: number) =>
      key && !isSession && reached >= 0 && ((await nextIn(nats, key, reached))?.sequence ?? Infinity) > target;
    return this.withoutWaiting(async (sql) => {
      let hadNoTables = false;
      for (const giveUpAt = performance.now() + TIMEOUT_MS; ; await this.requestCatchUp(key && `${key} ${target}`)) {
        const reached = await this.#reached(sql, key);
        // After an upgrade, the projector adds older model calls to the ledger before it creates the tables.
        if (hadNoTables) target = await findTarget();
        hadNoTables = reached < 0;
        if (reached >= target || (await holdsTenant(reached))) return query(sql);
        if (performance.now() > giveUpAt) throw behind(reached, target);
      }
    });
  }

  async withoutWaiting<Result>(query: (sql: Sql) => Promise<Result>): Promise<Result> {
    // With its default memory, Postgres would write a large report's groups to disk while it sums them.
    const connection = { search_path: `${STAGING}, ${LIVE}`, work_mem: "32MB" };
    this.#sql ??= openDatabase(this.#databaseUrl, { idle_timeout: 60, query_timeout: 30, connection });
    try {
      return await query(this.#sql);
    } catch (cause) {
      if (!isOutage(cause)) throw cause;
      const why = describeError(cause) || cause.code;
      const message = `Postgres is unavailable (${why}). Turns go on, and their history can be read once it is back.`;
      throw new TurnpikeError("unavailable", "postgres_unavailable", message, { cause });
    }
  }

  /** Resolves after the projector's next batch, or after a short while if there is none. */
  async requestCatchUp(wanted?: string): Promise<void> {
    const { connection } = this.#bus.nats;
    await connection.request(CATCH_UP_SUBJECT, wanted, { timeout: ASK_AGAIN_MS }).catch(() => delay(ASK_AGAIN_MS / 4));
  }

  async close(): Promise<void> {
    await this.#sql?.end({ timeout: 1 });
  }

  /** It is -1 while there are no tables that this release can read. */
  async #reached(sql: Sql, key: string | undefined): Promise<number> {
    const cursor = await readCursor(sql, undefined, this.#bus.log.generation);
    if (!cursor) return -1;
    return key ? projectedUpTo(cursor, key) : cursor.sequence;
  }
}

function behind(reached: number, target: number): TurnpikeError {
  const message =
    `The projections have reached commit ${Math.max(0, reached)} of ${target}. ` +
    "Try again shortly. If the number does not rise, check that a projector is running.";
  return new TurnpikeError("unavailable", "projections_behind", message);
}
