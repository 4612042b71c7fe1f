// Measures backup, restore and erase through the CLI.
// Usage: node bench/backup.ts [sessions] [turns of the longest]
import { strictEqual } from "node:assert";
import { statSync } from "node:fs";
import { join } from "node:path";
import { Commit } from "@turnpike/contracts/event";
import { Stack } from "@turnpike/tests/stack";
import { created, inParallel, PLANS, turn } from "./src/history.ts";
import { inspectMachine } from "./src/machine.ts";

const SESSIONS = Number(process.argv[2] ?? 1000);
const LONGEST = Number(process.argv[3] ?? 5000);
const TURNS_EACH = 10;

console.log(inspectMachine());
const stack = await Stack.start({ config: { plans: PLANS } });
try {
  const { log } = await stack.bus();
  async function write(sessionId: string, turns: number): Promise<void> {
    let previous = 0;
    for (const events of [[created(sessionId)], ...Array.from({ length: turns }, (_, at) => turn(at + 1)).flat()]) {
      const commit = Commit.fromPartial({ tenant: "default", sessionId, previous, timeMs: Date.now(), events });
      previous = (await log.append(commit)) ?? 0;
    }
  }

  async function time(...args: string[]): Promise<void> {
    const startedAt = performance.now();
    const { code, stdout, stderr } = await stack.cli(args);
    strictEqual(code, 0, stderr);
    console.log(`${((performance.now() - startedAt) / 1000).toFixed(1)} s: ${stdout.trim()}`);
  }

  await inParallel(SESSIONS, (index) => write(`session-${index}`, TURNS_EACH));
  await time("projections", "rebuild");
  await time("backup", "bench.backup");
  console.log(`${(statSync(join(stack.dir, "bench.backup")).size / 1e6).toFixed(1)} MB`);
  await time("restore", "bench.backup", "--data", "restored");

  // Write the long sessions between other sessions' commits, as in real use, so that their blocks of the log are full.
  const lengths = [LONGEST / 10, LONGEST];
  const others = inParallel(SESSIONS, (index) => write(`later-${index}`, TURNS_EACH));
  await Promise.all([others, ...lengths.map((turns) => write(`turns-${turns}`, turns))]);
  await time("session", "erase", "session-1");
  for (const turns of lengths) await time("session", "erase", `turns-${turns}`);
} finally {
  await stack.stop();
}
