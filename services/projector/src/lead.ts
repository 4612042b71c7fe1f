import {
  dropRebuild,
  LIVE,
  NEXT,
  readCursor,
  readRebuild,
  resetSchema,
  type Sql,
  swapSchemas,
} from "@turnpike/projections/store";
import type { ServiceContext } from "@turnpike/service";
import { Filler } from "./filler.ts";
import { Pace } from "./pace.ts";
import { Scrubber } from "./scrubber.ts";

const BUSY_REST_MS = 500;
const IDLE_REST_MS = 2000;

/** The active projector's work, until the signal aborts or something fails. */
export async function lead(
  context: ServiceContext,
  sql: Sql,
  signal: AbortSignal,
  onCursor: (sequence: number) => void,
): Promise<void> {
  const { bus, logger } = context;
  const { generation } = bus.log;
  using pace = new Pace(bus.nats.connection, signal);
  const scrubber = new Scrubber(sql, generation);
  let live: Filler | undefined;
  let next: Filler | undefined;

  /** One batch for the live schema, and one for a rebuild. Returns how long to rest. */
  async function pass(): Promise<number> {
    let [cursor, rebuild] = await Promise.all([readCursor(sql, LIVE, generation), readRebuild(sql, generation)]);
    const head = await bus.log.lastSequence();
    // A cursor past the head means that the log was restored from an older backup.
    if (!cursor || cursor.sequence > head) {
      logger.info({ commits: head }, "Building the projections from the log");
      // An unfinished rebuild is as stale, and may hold what has been erased since.
      await dropRebuild(sql);
      rebuild = undefined;
      cursor = await resetSchema(sql, LIVE, generation);
    }
    if (!live?.isAt(cursor)) live = new Filler(context, sql, LIVE, cursor);
    const moved = await live.step(head);
    onCursor(live.cursor.sequence);

    rebuild ??= await scrubber.step(cursor, head);
    if (rebuild) {
      if (!next?.isAt(rebuild)) next = new Filler(context, sql, NEXT, rebuild);
      // A reader may already have seen the live cursor, so the swap must not take it back.
      const target = Math.max(head, live.cursor.sequence);
      const rebuilt = await next.step(target);
      if (next.cursor.sequence < target) return rebuilt ? 0 : BUSY_REST_MS;
      if (!(await swapSchemas(sql, next.cursor))) return BUSY_REST_MS;
      logger.info({ commits: next.cursor.sequence }, "Swapped in the rebuilt projections");
      return 0;
    }
    if (live.cursor.sequence < head) return moved ? 0 : BUSY_REST_MS;
    return moved ? BUSY_REST_MS : IDLE_REST_MS;
  }

  while (!signal.aborted) await pace.rest(await pace.serve(pass));
}
