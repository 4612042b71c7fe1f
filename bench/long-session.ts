// One long session on a strict provider with a small window:  node bench/long-session.ts [turns]
import { strictEqual } from "node:assert";
import { Stack } from "@turnpike/tests/stack";
import { countTokens } from "@turnpike/tokens";
import { inspectMachine } from "./src/machine.ts";
import { cpuMsByName } from "./src/processes.ts";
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
async function converse(session: string, turns: number): Promise<number> {
  const started = performance.now();
  for (let turn = 0; turn < turns; turn++) strictEqual((await stack.say(prose(200), { session })).failure, undefined);
  return performance.now() - started;
}

/** Over Turnpike, NATS and Postgres, with the projections caught up. */
async function cpuMs(): Promise<number> {
  await stack.sessions.list({ limit: 1 });
  return Object.values(cpuMsByName(new Map())).reduce((sum, ms) => sum + ms);
}

async function storedBytes(): Promise<number> {
  const streams = await Array.fromAsync((await stack.bus()).nats.manager.streams.list());
  return streams.reduce((sum, { state }) => sum + state.bytes, 0);
}

try {
  let up = await stack.up();
  await converse("warm-up", 2 * SAMPLE);

  // Turns 26 to 75 of twenty sessions, so that the sample is as large as the late one and has its summaries too.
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

  const [firstOfProcess, firstOfSession]: [number[], number[]] = [[], []];
  for (let restart = 0; restart < 10; restart++) {
    up.signal("SIGTERM");
    await up.finished;
    up = await stack.up();
    if (restart % 2) await converse(`other-${restart}`, 20);
    (restart % 2 ? firstOfSession : firstOfProcess).push(await converse("long", 1));
    await converse("long", 4);
  }

  const spread = (times: number[]) => `median ${median(times).toFixed(0)}, worst ${Math.max(...times).toFixed(0)}`;
  console.log(
    `${machine.cpu}, ${machine.cores} cores, load ${machine.loadBefore}. ${TURNS} turns, ${summaries} summaries, no errors.`,
  );
  console.log(
    `CPU-ms a turn: ${early.toFixed(2)} around turn 50, ${late.toFixed(2)} at the end (${(late / early).toFixed(2)}×)`,
  );
  console.log(
    `Bytes stored a turn: ${Math.round(first / SAMPLE)} over the first ${SAMPLE}, ${Math.round(stored / TURNS)} over all`,
  );
  console.log(`Ms for a replica that has never seen the session: ${spread(firstOfSession)}`);
  console.log(`Ms when it is also the process's first turn: ${spread(firstOfProcess)}`);
} finally {
  await stack.stop();
}
