import { setTimeout as delay } from "node:timers/promises";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { Bus } from "@turnpike/log";
import type { ServiceContext } from "@turnpike/service";
import { HURRY_SUBJECT, hasState, isMissingTable, LIVE, openDatabase, readCursor, type Sql } from "./store/index.ts";

const PATIENCE_MS = 5000;
const ASK_AGAIN_MS = 200;

/** Runs queries on tables that hold every commit stored before the call. */
export class Reader {
  readonly #bus: Bus;
  readonly #databaseUrl: string;
  #sql: Sql | undefined;

  constructor({ bus, databaseUrl }: Pick<ServiceContext, "bus" | "databaseUrl">) {
    this.#bus = bus;
    this.#databaseUrl = databaseUrl;
  }

  async read<Result>(query: (sql: Sql) => Promise<Result>): Promise<Result> {
    const head = await this.#bus.log.lastSequence();
    return this.withoutWaiting(async (sql) => {
      await this.#reach(sql, head);
      return query(sql);
    });
  }

  async withoutWaiting<Result>(query: (sql: Sql) => Promise<Result>): Promise<Result> {
    this.#sql ??= openDatabase(this.#databaseUrl, { idle_timeout: 60, query_timeout: 30 });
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
  async hurry(): Promise<void> {
    const { connection } = this.#bus.nats;
    await connection.request(HURRY_SUBJECT, undefined, { timeout: ASK_AGAIN_MS }).catch(() => delay(ASK_AGAIN_MS / 4));
  }

  async close(): Promise<void> {
    await this.#sql?.end({ timeout: 1 });
  }

  async #reach(sql: Sql, head: number): Promise<void> {
    const giveUpAt = performance.now() + PATIENCE_MS;
    for (;;) {
      const cursor = await readCursor(sql, LIVE, this.#bus.log.generation);
      if (cursor && cursor.sequence >= head) return;
      if (performance.now() > giveUpAt) {
        const message =
          `The projections have reached commit ${cursor?.sequence ?? 0} of ${head}. ` +
          "Try again shortly. If the number does not rise, check that a projector is running.";
        throw new TurnpikeError("unavailable", "projections_behind", message);
      }
      await this.hurry();
    }
  }
}

/** The server cannot be reached, refuses the login, is shutting down or full, or has just lost the tables. */
function isOutage(error: unknown): error is Error & { code: string } {
  if (hasState(error, "")) return isMissingTable(error) || hasState(error, "08", "28", "3D", "53", "57");
  // The system's codes, such as ECONNREFUSED, and the client's, such as CONNECTION_CLOSED.
  return error instanceof Error && "code" in error && /^(E(?!RR_)|CONNECT|QUERY_TIMEOUT)/.test(String(error.code));
}
