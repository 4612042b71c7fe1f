// Measures throughput by the number of turn-runners, with a slow model and a cap on each runner's turns.
// Usage: node bench/scaling.ts
import { strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { Stack } from "@turnpike/tests/stack";
import { inspectMachine } from "./src/machine.ts";

const MODEL_MS = 1000;
const CAP = 16;
const SESSIONS = 8 * CAP;
const WARM_UP_MS = 5000;
const WINDOW_MS = 20_000;

const machine = inspectMachine();
const stack = await Stack.start({
  idle: true,
  config: { runtime: { maxTurnsPerReplica: CAP } },
  fake: { record: false, script: () => sleep(MODEL_MS, "done") },
});

let answered = 0;
let over = false;
async function converse(session: string): Promise<void> {
  while (!over) {
    strictEqual((await stack.say("go", { session })).text, "done");
    answered++;
  }
}

try {
  await Promise.all([stack.serve("ingress"), stack.serve("projector")]);
  const load = Promise.all(Array.from({ length: SESSIONS }, (_, index) => converse(`s${index}`)));
  console.log(`${machine.cpu}, ${machine.cores} cores, load ${machine.loadBefore}.\n`);
  console.log("| Runners | Turns/s | Against one |\n| --- | --- | --- |");
  let [running, first] = [0, 0];
  for (const runners of [1, 2, 4]) {
    for (; running < runners; running++) await stack.serve("turn-runner");
    await sleep(WARM_UP_MS);
    const before = answered;
    await sleep(WINDOW_MS);
    const rate = (1000 * (answered - before)) / WINDOW_MS;
    first ||= rate;
    console.log(`| ${runners} | ${rate.toFixed(1)} | ${(rate / first).toFixed(2)}× |`);
  }
  over = true;
  await load;
} finally {
  await stack.stop();
}
