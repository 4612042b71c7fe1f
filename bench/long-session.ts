// Measures one long session on a strict provider with a small context window.
// Usage: node bench/long-session.ts [turns]
import { strictEqual } from "node:assert";
import { Stack } from "@turnpike/tests/stack";
import { countTokens } from "@turnpike/tokens";
import { projected } from "./src/history.ts";
import { inspectMachine } from "./src/machine.ts";
import { printTable, spentCpuMs, whole } from "./src/meter.ts";
import { median } from "./src/statistics.ts";

const TURNS = Number(process.argv[2] ?? 5000);
const SAMPLE = 1000;
const WORDS =
  "the release plan moved because two suppliers were late and our budget needs another careful review".split(" ");

function prose(bytes: number): string {
  let text = "";
  while (text.length < bytes) text += `${WORDS[Math.floor(Math.random() * WORDS.length)]} `;
  return text.slice(0, bytes);
}

const machine = inspectMachine();
let summaries = 0;
const stack = await Stack.start({
  idle: true,
  config: { agents: { main: { model: "fake/small", tools: { allow: ["clock"] } } } },
  fake: {
    models: { small: { contextWindow: 8000, maxTokens: 1024 } },
    countTokens,
    record: false,
    script: ({ tools }) => (tools.length > 0 ? prose(400) : `${summaries++} ${prose(1500)}`),
  },
});

/** Returns the time that the turns took, in ms. */
async function converse(session: string, turns: number, bytes = 200): Promise<number> {
  const started = performance.now();
  for (let turn = 0; turn < turns; turn++) strictEqual((await stack.say(prose(bytes), { session })).failure, undefined);
  return performance.now() - started;
}

/** The CPU time of Turnpike, NATS and Postgres so far, read once the projections have caught up. */
async function cpuMs(): Promise<number> {
  await projected(stack);
  return spentCpuMs();
}

async function storedBytes(): Promise<number> {
  const streams = await Array.fromAsync((await stack.bus()).nats.manager.streams.list());
  return streams.reduce((sum, { state }) => sum + state.bytes, 0);
}

try {
  let up = await stack.up();
  await converse("warm-up", 2 * SAMPLE);

  // Sample turns 26 to 75 of twenty sessions, so that this sample is as large as the late one and includes summaries.
  const young = Array.from({ length: SAMPLE / 50 }, (_, index) => `young-${index}`);
  for (const session of young) await converse(session, 25);
  let before = await cpuMs();
  for (const session of young) await converse(session, 50);
  const early = ((await cpuMs()) - before) / SAMPLE;

  const empty = await storedBytes();
  summaries = 0;
  await converse("long", SAMPLE);
  const first = (await storedBytes()) - empty;
  await converse("long", TURNS - 2 * SAMPLE);
  before = await cpuMs();
  await converse("long", SAMPLE);
  const late = ((await cpuMs()) - before) / SAMPLE;
  const stored = (await storedBytes()) - empty;

  /** Times the first turn in the long session after each of five restarts. */
  async function afterRestart(warmUpTurns: number, bytes = 200): Promise<string> {
    const timesMs: number[] = [];
    while (timesMs.length < 5) {
      up.signal("SIGTERM");
      await up.finished;
      up = await stack.up();
      await converse(`other-${timesMs.length}`, warmUpTurns);
      timesMs.push(await converse("long", 1, bytes));
      await converse("long", 6);
    }
    return `Median ${whole(median(timesMs))} ms, worst of five ${whole(Math.max(...timesMs))} ms`;
  }

  printTable(machine, [
    ["Measure", "Result"],
    ["Turns and summaries, without an error", `${whole(TURNS)} and ${summaries}`],
    ["CPU-ms a turn, around turn 50 and at the end", `${early.toFixed(2)} and ${late.toFixed(2)}`],
    [
      "Stored in NATS, a turn",
      `${whole(first / SAMPLE)} B over the first ${whole(SAMPLE)}; ${whole(stored / TURNS)} over all`,
    ],
    ["An answer from a replica that has never seen it", await afterRestart(20)],
    ["The same, as a new process's very first turn", await afterRestart(0)],
    ["The same, with a 6 KB message that loads the tokenizer", await afterRestart(0, 6000)],
  ]);
} finally {
  await stack.stop();
}
