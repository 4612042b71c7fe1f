// Measures memory under a steady, mixed load.
// Usage: node bench/soak.ts [--minutes 30] [--rate 20] [--split]
import { ok, strictEqual } from "node:assert";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { KEYS, SERVICES, Stack } from "@turnpike/tests/stack";
import { httpClient } from "./src/http-client.ts";
import { inspectMachine } from "./src/machine.ts";
import { memoryMb, pidsOf, printTable, whole } from "./src/meter.ts";
import { Rig } from "./src/rig.ts";
import { prose } from "./src/script.ts";
import { median } from "./src/statistics.ts";

const { values: flags } = parseArgs({
  options: {
    minutes: { type: "string", default: "30" },
    /** The number of jobs started each second. */
    rate: { type: "string", default: "20" },
    /** Whether each service runs in its own process. */
    split: { type: "boolean", default: false },
  },
});
const ROWS = 10;
const SAMPLES_A_ROW = 9;
const LONG_LIVED = 50;

const machine = inspectMachine();
const answerTo = (text: string) => prose(`re ${text.slice(0, 50)}`, 400);
let summaries = 0;

async function* paced(text: string) {
  for (let at = 0; at < text.length; at += 50) yield await sleep(10, text.slice(at, at + 50));
}

await using rig = new Rig();
const stack = await Stack.start({
  idle: true,
  config: {
    agents: { main: { model: "fake/large", tools: { allow: ["clock", "list_files"] } } },
    plans: { direct: { mode: "fixed", candidates: ["fake/large"] } },
  },
  fake: {
    record: false,
    script({ last, lastUserText }) {
      if (lastUserText.includes("<conversation>")) return prose(`summary ${summaries++}`, 1500);
      const name = /^call (\w+)/.exec(lastUserText)?.[1];
      return name && last.role === "user" ? { toolCalls: [{ name }] } : { text: paced(answerTo(lastUserText)) };
    },
  },
});
rig.defer(() => stack.stop());

// Pass NODE_OPTIONS on, so that an option such as --heapsnapshot-signal=SIGUSR2 reaches the services.
const env = { NODE_OPTIONS: process.env.NODE_OPTIONS };
const processes = new Map<string, () => number[]>();
for (const name of flags.split ? SERVICES : (["up"] as const)) {
  const { pid } = await (name === "up" ? stack.up(env) : stack.serve(name, env));
  processes.set(name, () => [pid]);
  console.error(`${name} is process ${pid}.`);
}
processes.set("NATS", () => pidsOf("nats-server")).set("Postgres", () => pidsOf("postgres"));

const message = (start = "", bytes = 200) => prose(`${start}${randomUUID()}`, bytes);
const longLived = () => `long-${Math.floor(Math.random() * LONG_LIVED)}`;

async function say(text: string, session = ""): Promise<string> {
  const outcome = await stack.say(text, { session });
  strictEqual(outcome.failure?.message ?? outcome.text, answerTo(text));
  return outcome.sessionId;
}

function overHttp(model: string): (session: string) => Promise<void> {
  const client = httpClient(rig, {
    origin: stack.url,
    model,
    headers: { authorization: `Bearer ${KEYS.admin.secret}` },
  });
  return async (session) => {
    const [text, pieces] = [message(), [] as string[]];
    const send = client(session, { messages: [], tools: [] });
    await send({ text, idempotencyKey: randomUUID(), onText: (piece) => pieces.push(piece) });
    strictEqual(pieces.join(""), answerTo(text));
  };
}
const [hosted, gateway] = [overHttp("agent/main"), overHttp("direct")];

/** The jobs run in rotation. The long-lived sessions fill their contexts within minutes, and are then summarised. */
const JOBS: (() => Promise<unknown>)[] = [
  () => say(message()),
  () => say(message("", 2000), longLived()),
  () => say(message("call clock "), longLived()),
  () => say(message("call list_files "), longLived()),
  () => hosted(longLived()),
  () => gateway(randomUUID()),
  () => gateway(longLived()),
  async function leaveInMidAnswer() {
    for await (const { kind } of stack.sessions.chat({ agent: "main", text: message() })) {
      if (kind?.$case === "text") return;
    }
  },
  async function watchAndLeave() {
    const accepted = await stack.sessions.send({ agent: "main", session: longLived(), text: message() });
    for await (const { kind } of stack.sessions.watch({ ...accepted, messageId: "" })) {
      if (kind?.$case === "text") return;
    }
  },
  async function browse() {
    const [newest] = (await stack.sessions.list({ agent: "main", limit: 20 })).sessions;
    if (newest) ok((await stack.sessions.getTree({ sessionId: newest.id })).session);
  },
];

const failures: unknown[] = [];
const open = new Set<Promise<unknown>>();
let started = 0;
const startedAt = performance.now();
const load = setInterval(() => {
  while (started < ((performance.now() - startedAt) / 1000) * Number(flags.rate)) {
    const job = Promise.resolve(JOBS[started++ % JOBS.length]?.()).catch((error) => failures.push(error));
    open.add(job);
    job.then(() => open.delete(job));
  }
}, 20);

const rows = [["Minute", "Jobs", "Summaries", ...[...processes.keys()].map((name) => `${name}, MB`)]];
for (let row = 1; row <= ROWS; row++) {
  // Each row is a median of several samples, because the heap grows and shrinks between garbage collections.
  const samples: number[][] = [];
  while (samples.length < SAMPLES_A_ROW) {
    const share = (row - 1 + (samples.length + 1) / SAMPLES_A_ROW) / ROWS;
    await sleep(Math.max(0, startedAt + share * Number(flags.minutes) * 60_000 - performance.now()));
    samples.push([...processes.values()].map((pids) => memoryMb(pids())));
  }
  const memory = Array.from(processes, (_, at) => median(samples.map((sample) => sample[at] ?? 0)));
  rows.push([
    ((row * Number(flags.minutes)) / ROWS).toLocaleString("en"),
    ...[started, summaries, ...memory].map(whole),
  ]);
  console.error(rows.at(-1)?.join("  "));
}
clearInterval(load);
await Promise.all(open);
printTable(machine, rows);
if (failures.length > 0) throw new Error(`${failures.length} of ${started} jobs failed.`, { cause: failures[0] });
