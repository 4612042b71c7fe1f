import { openDatabase } from "@turnpike/projections/store";

const HEARTBEAT_MS = 800;
/** Postgres frees the lock of a holder that is silent for this long: paused, or cut off. */
const SILENCE_MS = 2000;

export interface Lock extends AsyncDisposable {
  /** Takes the lock if it is free. */
  take(): Promise<boolean>;
  /** Aborts when the lock's connection ends. */
  readonly lost: AbortSignal;
}

/** The advisory lock of the active projector, on a connection of its own. */
export function openLock(databaseUrl: string): Lock {
  const lost = new AbortController();
  const sql = openDatabase(databaseUrl, {
    max: 1,
    max_lifetime: null,
    connection: { idle_session_timeout: SILENCE_MS },
    onclose: () => lost.abort(new Error("The connection that holds the projector's lock ended.")),
  });
  let heartbeats: NodeJS.Timeout | undefined;
  return {
    lost: lost.signal,
    async take() {
      const [row] = await sql<
        { taken: boolean }[]
      >`select pg_try_advisory_lock(hashtext('turnpike projector')) as taken`;
      if (row?.taken) heartbeats = setInterval(() => sql`select`.catch((error) => lost.abort(error)), HEARTBEAT_MS);
      return row?.taken === true;
    },
    async [Symbol.asyncDispose]() {
      clearInterval(heartbeats);
      await sql.end({ timeout: 0 });
    },
  };
}
