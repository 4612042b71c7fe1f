import { setTimeout as delay } from "node:timers/promises";
import type { Bus } from "@turnpike/log";
import type { Reader } from "./reader.ts";
import { LIVE, readCursor, type Sql } from "./store/index.ts";

const PATIENCE_MS = 10_000;
const POLL_MS = 50;
/** The rebuild of a longer log is not worth waiting for. */
const QUICK_COMMITS = 50_000;

export async function scrubbed(reader: Reader, log: Bus["log"]): Promise<boolean> {
  const giveUpAt = performance.now() + ((await log.lastSequence()) > QUICK_COMMITS ? 0 : PATIENCE_MS);
  const isClean = async (sql: Sql) => (await readCursor(sql, LIVE, log.generation))?.leftovers === "none";
  while (!(await reader.read(isClean))) {
    if (performance.now() > giveUpAt) return false;
    await Promise.all([reader.hurry(), delay(POLL_MS)]);
  }
  return true;
}
