import { Backoff } from "@turnpike/concurrency";
import type { RebuildProgress } from "@turnpike/contracts/admin_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Bus } from "@turnpike/event-store";
import type { ProjectionReader } from "./reader.ts";
import { LIVE, NEXT, readCursor, readRebuild, resetSchema, STAGING } from "./store/index.ts";

const STALL_MS = 20_000;

/**
 * An empty second schema is the request: whichever projector is active fills it and swaps it in. A rebuild that is
 * already under way is followed, not started again.
 */
export async function* rebuild(
  reader: ProjectionReader,
  log: Bus["log"],
  signal: AbortSignal,
): AsyncGenerator<RebuildProgress> {
  const { generation } = log;
  const backoff = new Backoff({ maxDelayMs: 200 });
  let build: string | undefined;
  let reached = { sequence: -1, atMs: performance.now() };
  while (performance.now() - reached.atMs < STALL_MS) {
    const { live, next } = await reader.withoutWaiting(async (sql) => {
      // Without live tables that it can use, or without a database, the projector is building new ones or soon will.
      if (!(await readCursor(sql, LIVE, generation))) return { next: await readCursor(sql, STAGING, generation) };
      // The order matters: a swap between the two reads is then seen as a finished rebuild.
      const next = await readRebuild(sql, generation);
      const live = await readCursor(sql, LIVE, generation);
      if (build && live?.build === build) return { live };
      return { next: next ?? (await resetSchema(sql, NEXT, generation)) };
    });
    if (live) return yield { sequence: live.sequence, head: live.sequence, done: true };
    build = next?.build;
    if (next && next.sequence !== reached.sequence) {
      reached = { sequence: next.sequence, atMs: performance.now() };
      yield { sequence: next.sequence, head: await log.lastSequence(), done: false };
    }
    await Promise.all([reader.requestCatchUp(), backoff.wait(signal)]);
    signal.throwIfAborted();
  }
  const message = `The rebuild has not moved for ${STALL_MS / 1000} s. Check that a projector is running.`;
  throw new TurnpikeError("unavailable", "rebuild_stalled", message);
}
