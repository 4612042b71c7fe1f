import { LIVE, readCursor, resetSchema, type Sql } from "@turnpike/projections/store";
import type { ServiceContext } from "@turnpike/service";
import { Filler } from "./filler.ts";
import { Pace } from "./pace.ts";

const BUSY_REST_MS = 400;
const IDLE_REST_MS = 2000;

/** The active projector's work, until the signal aborts or something fails. */
export async function lead(
  context: ServiceContext,
  sql: Sql,
  signal: AbortSignal,
  onCursor: (sequence: number) => void,
): Promise<void> {
  const { log, nats } = context.bus;
  using pace = new Pace(nats.connection, signal);
  let live: Filler | undefined;

  /** Returns how long to rest. */
  const pass = async () => {
    let cursor = await readCursor(sql, LIVE, log.generation);
    const head = await log.lastSequence();
    // A cursor past the head means that the log was restored from an older backup.
    if (!cursor || cursor.sequence > head) {
      context.logger.info({ commits: head }, "Building the projections from the log");
      cursor = await resetSchema(sql, LIVE, log.generation);
    }
    if (live?.cursor.build !== cursor.build || live.cursor.sequence !== cursor.sequence) {
      live = new Filler(context, sql, LIVE, cursor);
    }
    const moved = await live.step(head);
    onCursor(live.cursor.sequence);
    if (!moved) return live.cursor.sequence < head ? BUSY_REST_MS : IDLE_REST_MS;
    return live.cursor.sequence < head ? 0 : BUSY_REST_MS;
  };

  while (!signal.aborted) await pace.rest(await pace.serve(pass));
}
