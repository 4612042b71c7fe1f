// Measures what `turnpike up` costs to start, to leave idle, and to run with many slow streams open.
// Usage: node bench/footprint.ts [streams]
import { strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { Stack } from "@turnpike/tests/stack";
import { inspectMachine } from "./src/machine.ts";
import { memoryMb, spentCpuMs } from "./src/meter.ts";
import { descendants } from "./src/processes.ts";
import { median } from "./src/statistics.ts";

const STREAMS = Number(process.argv[2] ?? 5000);
const IDLE_MS = 20_000;

const machine = inspectMachine();
const allOpen = Promise.withResolvers<void>();
let open = 0;
async function* slowText() {
  if (++open === STREAMS) allOpen.resolve();
  yield "slow";
  await allOpen.promise;
  for (let piece = 0; piece < 5; piece++) yield await sleep(1000, ".");
}
const stack = await Stack.start({ idle: true, fake: { record: false, script: () => ({ text: slowText() }) } });
// `turnpike up` runs its own NATS and Postgres here, as it does for a user.
await Promise.all([stack.nats.halt(), stack.postgres.halt()]);
const start = () => stack.up({ NATS_URL: undefined, DATABASE_URL: undefined });

try {
  console.log(`${machine.cpu}, ${machine.cores} cores, load ${machine.loadBefore}.`);
  let up = await start();
  const readyMs: number[] = [];
  for (let restart = 0; restart < 3; restart++) {
    up.signal("SIGTERM");
    await up.finished;
    const started = performance.now();
    up = await start();
    readyMs.push(performance.now() - started);
  }
  console.log(`Ready in ${(median(readyMs) / 1000).toFixed(2)} s`);

  await sleep(IDLE_MS);
  const before = spentCpuMs();
  await sleep(IDLE_MS);
  const everything = descendants(process.pid).map(({ pid }) => pid);
  console.log(`Idle: ${((100 * (spentCpuMs() - before)) / IDLE_MS).toFixed(2)}% of a core, ${memoryMb(everything)} MB`);

  let peakMb = 0;
  const sampling = setInterval(() => {
    peakMb = Math.max(peakMb, memoryMb([up.pid]));
  }, 500).unref();
  const outcomes = await Promise.all(
    Array.from({ length: STREAMS }, (_, index) => sleep(2 * index).then(() => stack.say("go"))),
  );
  clearInterval(sampling);
  for (const { text, failure } of outcomes) strictEqual(failure?.message ?? text, "slow.....");
  console.log(`${STREAMS} streams at once: no errors, and at most ${peakMb} MB for the services`);
  up.signal("SIGTERM");
  await up.finished;
} finally {
  await stack.stop();
}
