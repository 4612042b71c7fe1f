import { setTimeout as delay } from "node:timers/promises";
import { Backoff } from "@turnpike/concurrency";
import { describeError } from "@turnpike/contracts/error";
import { isMissingDatabase, openDatabase, type Sql } from "@turnpike/projections/store";
import type { Service, ServiceContext } from "@turnpike/service-kit";
import { Gauge } from "prom-client";
import { backfillFirst } from "./backfill.ts";
import { lead } from "./lead.ts";
import { openLock } from "./lock.ts";
import { Purge } from "./purge.ts";

/** How often a replica that is standing by asks for the lock. */
const STANDBY_POLL_MS = 500;
/** Whoever dropped the database may be about to create it again. */
const TRIES_BEFORE_CREATING = 3;

/** Folds the log into Postgres. It returns at once, and waits in the background for Postgres and for its turn. */
export async function startProjector(context: ServiceContext): Promise<Service> {
  const { bus, databaseUrl, logger, metrics } = context;
  // A crash of Postgres may lose the last batches, cursor and all. They are then projected again.
  // Without sequential scans, a plan that was made for an empty table is still good when the table is large.
  const connection = { synchronous_commit: "off", enable_seqscan: "off", idle_in_transaction_session_timeout: 2000 };
  const sql = openDatabase(databaseUrl, { max: 1, connection });
  // It outlasts each spell of leading, so that its rest holds even if a copy that fills the disk makes a batch fail.
  const purge = new Purge(context, sql);
  const stopping = new AbortController();
  const backoff = new Backoff({ initialDelayMs: 500 });
  /** Undefined while another replica is the active one. */
  let cursor: number | undefined = 0;
  let failure = { cause: "", times: 0 };

  const lag = new Gauge({
    name: "turnpike_projection_lag_commits",
    help: "Commits in the log that the projections do not hold yet. Zero on a replica that is standing by.",
    registers: [],
    async collect() {
      // While NATS is down the last value stands, so that the other metrics can still be read.
      const [head] = await Promise.allSettled([bus.log.lastSequence()]);
      if (head.status === "fulfilled") this.set(Math.max(0, head.value - (cursor ?? head.value)));
    },
  });
  metrics.registerMetric(lag);

  async function standByThenLead(): Promise<void> {
    await using lock = openLock(databaseUrl);
    const signal = AbortSignal.any([stopping.signal, lock.lost]);
    while (!signal.aborted && !(await lock.take())) {
      cursor = undefined;
      await delay(STANDBY_POLL_MS, undefined, { signal: stopping.signal }).catch(() => {});
    }
    await lead(context, sql, lock, purge, signal, (sequence) => {
      cursor = sequence;
      if (failure.times > 0) logger.info("The projector is at work again");
      failure = { cause: "", times: 0 };
      backoff.reset();
    });
    lock.lost.throwIfAborted();
  }

  async function run(): Promise<void> {
    await backfillFirst(context, stopping.signal);
    while (!stopping.signal.aborted) {
      try {
        await standByThenLead();
      } catch (error) {
        if (stopping.signal.aborted) return;
        const cause = describeError(error);
        if (cause !== failure.cause) logger.warn({ cause }, "The projector is waiting, and will try again");
        failure = { cause, times: cause === failure.cause ? failure.times + 1 : 1 };
        if (isMissingDatabase(error) && failure.times === TRIES_BEFORE_CREATING) {
          await createDatabase(databaseUrl, sql).then(
            () => (failure.times = 0),
            (error) => logger.warn({ cause: describeError(error) }, "The projector cannot create its database"),
          );
        }
        await backoff.wait(stopping.signal);
      }
    }
  }

  const running = run();
  return {
    async stop() {
      stopping.abort();
      await sql.end({ timeout: 1 });
      await running;
      metrics.removeSingleMetric("turnpike_projection_lag_commits");
    },
  };
}

async function createDatabase(databaseUrl: string, { options }: Sql): Promise<void> {
  await using sql = openDatabase(databaseUrl, { database: "template1", max: 1 });
  await sql`create database ${sql(String(options.database))} template template0 encoding 'UTF8'`;
}
