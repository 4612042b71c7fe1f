import { NEXT, openDatabase, type Schema, type Sql, STAGING, sideSchemas } from "@turnpike/projections/store";

const HEARTBEAT_MS = 800;
/** Postgres frees the lock of a holder that is silent for this long: paused, or cut off. */
const SILENCE_MS = 2000;
/** Every release uses this name. The lock of a layout has the name of its staging schema after it. */
const LOCK_NAME = "turnpike projector";

export interface ProjectorLock extends AsyncDisposable {
  /** Makes this the active projector among those with this release's table layout, unless another one is. */
  take(): Promise<boolean>;
  /**
   * Claims the live schema, unless the projector of another layout has. That one keeps its tables current for its own
   * readers, so they must not be replaced while it runs.
   */
  claimLiveSchema(): Promise<boolean>;
  /** Aborts when the lock's connection ends. */
  readonly lost: AbortSignal;
}

/** The advisory locks of the active projector, on a connection of their own. */
export function openLock(databaseUrl: string): ProjectorLock {
  const lost = new AbortController();
  const sql = openDatabase(databaseUrl, {
    max: 1,
    max_lifetime: null,
    connection: { idle_session_timeout: SILENCE_MS },
    onclose: () => lost.abort(new Error("The connection that holds the projector's lock ended.")),
  });
  let heartbeats: NodeJS.Timeout | undefined;
  let hasLiveSchema = false;
  async function tryLock(name: string): Promise<boolean> {
    const [row] = await sql<{ taken: boolean }[]>`select pg_try_advisory_lock(hashtext(${name})) as taken`;
    return row?.taken === true;
  }
  return {
    lost: lost.signal,
    async take() {
      const taken = await tryLock(lockOf(STAGING));
      if (taken) heartbeats = setInterval(() => sql`select`.catch((error) => lost.abort(error)), HEARTBEAT_MS);
      return taken;
    },
    async claimLiveSchema() {
      hasLiveSchema ||= await tryLock(LOCK_NAME);
      return hasLiveSchema;
    },
    async [Symbol.asyncDispose]() {
      clearInterval(heartbeats);
      await sql.end({ timeout: 0 });
    },
  };
}

/** Drops the staging schemas of other releases whose projectors have stopped. Nothing would erase from those. */
export async function dropAbandonedSchemas(sql: Sql): Promise<void> {
  for (const schema of await sideSchemas(sql)) {
    if (schema === STAGING || schema === NEXT) continue;
    await sql.begin(async (transaction) => {
      const free = await transaction`select where pg_try_advisory_xact_lock(hashtext(${lockOf(schema)}))`;
      if (free.length > 0) await transaction`drop schema if exists ${sql(schema)} cascade`;
    });
  }
}

function lockOf(staging: Schema): string {
  return `${LOCK_NAME} ${staging}`;
}
