// Compares a store of 100,000 sessions with one of 1,000, through the API.
// Usage: node bench/full-store.ts [sessions]
import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { AdminServiceDefinition } from "@turnpike/contracts/admin_service";
import { ConsoleServiceDefinition } from "@turnpike/contracts/console_service";
import { type Replica, Stack } from "@turnpike/tests/stack";
import { copyOf, inParallel, projected } from "./src/history.ts";
import { inspectMachine } from "./src/machine.ts";
import { memoryMb, pidsOf, printTable, timed, whole } from "./src/meter.ts";
import { prose } from "./src/script.ts";
import { median } from "./src/statistics.ts";

const SESSIONS = Number(process.argv[2] ?? 100_000);
/** The number of sessions that have ten turns each, spread over the whole log. The other sessions have one turn. */
const OLD_SESSIONS = 1000;
const TURNS = 10;
const ROUNDS = 5;

interface Store {
  readonly stack: Stack;
  readonly figures: Map<string, number[]>;
  up: Replica;
}

const machine = inspectMachine();
const record = ({ figures }: Store, label: string, value: number) =>
  figures.set(label, [...(figures.get(label) ?? []), value]);

/** Runs one turn, and checks that the model was sent the whole history. */
async function turn({ stack }: Store, number: number, sessionId = ""): Promise<string> {
  const outcome = await stack.say(prose(randomUUID(), 200), { sessionId });
  strictEqual(outcome.failure?.message ?? outcome.text, prose(`turn ${number}`, 400));
  return outcome.sessionId;
}

async function converse(store: Store, turns: number): Promise<string> {
  let sessionId = "";
  for (let number = 1; number <= turns; number++) sessionId = await turn(store, number, sessionId);
  return sessionId;
}

/** Copies the commits of real turns, which is several times faster than running them. */
async function fill(store: Store, sessions: number): Promise<void> {
  const { log } = await store.stack.bus();
  const model = async (turns: number) => log.since({ tenant: "default", sessionId: await converse(store, turns) }, 0);
  const [short, long] = [await model(1), await model(TURNS)];
  const old = Array.from({ length: OLD_SESSIONS }, (_, index) => copyOf(log, long, `old-${index}`));
  for (let round = 0; round < long.length; round++) {
    await inParallel(OLD_SESSIONS, async (index) => old[index]?.next());
    await inParallel((sessions - OLD_SESSIONS) / long.length, () => Array.fromAsync(copyOf(log, short, randomUUID())));
  }
  const eventsOf = (commits: typeof short) => commits.flatMap(({ commit }) => commit.events).length;
  record(store, "Sessions", sessions);
  record(store, "Events", OLD_SESSIONS * eventsOf(long) + (sessions - OLD_SESSIONS) * eventsOf(short));
  await projected(store.stack);
}

async function rebuild(store: Store): Promise<void> {
  const { stack, figures } = store;
  const read = () => Promise.all([stack.sessions.list({}), stack.sessions.getTree({ sessionId: "old-0" })]);
  const before = await read();
  const { wallMs } = await timed(() => Array.fromAsync(stack.client(AdminServiceDefinition).rebuildProjections({})));
  deepStrictEqual(await read(), before);
  record(store, "Rebuild, events/s", median(figures.get("Events") ?? []) / (wallMs / 1000));
}

async function restart(store: Store): Promise<void> {
  const servers = [store.stack.nats, store.stack.postgres];
  store.up.signal("SIGTERM");
  await store.up.finished;
  await Promise.all(servers.map((server) => server.halt()));
  const startedAt = performance.now();
  await Promise.all(servers.map((server) => server.resume()));
  store.up = await store.stack.up();
  record(store, "Start of the servers, then of `up`, ms", performance.now() - startedAt);
}

async function cpuPerTurn(store: Store, label: string, turns: number, work: () => Promise<unknown>): Promise<void> {
  const { cpuMs } = await timed(() => work().then(() => projected(store.stack)));
  record(store, `${label}, CPU-ms`, cpuMs / turns);
}

async function turns(store: Store, round: number): Promise<void> {
  await cpuPerTurn(store, "A turn", 96 * TURNS, () => inParallel(96, () => converse(store, TURNS)));
  const share = OLD_SESSIONS / ROUNDS;
  const wake = (index: number) => turn(store, TURNS + 1, `old-${round * share + index}`);
  await cpuPerTurn(store, "The first turn in an old session", share - 10, () => inParallel(share - 10, wake));
  for (let index = share - 10; index < share; index++) {
    record(store, "The same, one at a time, ms", (await timed(() => wake(index))).wallMs);
  }
}

async function reads(store: Store, round: number): Promise<void> {
  const { sessions } = store.stack;
  const name = `old-${100 * round + 99}`;
  const found = {
    "List 100 sessions": async () => (await sessions.list({})).sessions.length === 100,
    "List an agent's": async () => (await sessions.list({ agent: "main" })).sessions.length === 100,
    "Find one by name": async () => (await sessions.list({ agent: "main", name })).sessions[0]?.id === name,
    "The console's search of all names": async () =>
      (await store.stack.client(ConsoleServiceDefinition).searchSessions({ text: name })).found.length > 0,
    "An old session's tree": async () => (await sessions.getTree({ sessionId: name })).nodes.length >= 2 * TURNS,
    "Its branch": async () => (await sessions.getBranch({ sessionId: name })).nodes.length >= 2 * TURNS,
  };
  for (const [label, read] of Object.entries(found)) {
    const { result, wallMs } = await timed(read);
    ok(result, label);
    record(store, `${label}, ms`, wallMs);
  }
}

await using running = new AsyncDisposableStack();
const stores: Store[] = [];
for (const sessions of [OLD_SESSIONS, SESSIONS]) {
  const others = { NATS: pidsOf("nats-server"), Postgres: pidsOf("postgres") };
  const script = ({ messages }: { messages: unknown[] }) => prose(`turn ${Math.ceil(messages.length / 2)}`, 400);
  const stack = running.adopt(await Stack.start({ idle: true, fake: { record: false, script } }), (it) => it.stop());
  const store = { stack, figures: new Map(), up: await stack.up() };
  stores.push(store);
  await fill(store, sessions);
  await rebuild(store);
  for (let time = 0; time < 3; time++) await restart(store);
  await sleep(5000);
  const own = (program: string, others: number[]) => pidsOf(program).filter((pid) => !others.includes(pid));
  record(store, "Then idle: `up`, MB", memoryMb([store.up.pid]));
  record(store, "NATS, MB", memoryMb(own("nats-server", others.NATS)));
  record(store, "Postgres, MB", memoryMb(own("postgres", others.Postgres)));
}

for (const store of stores) await inParallel(400, () => converse(store, TURNS));
// The rounds alternate between the stores, so that a change in the machine's speed affects both.
for (let round = 0; round < ROUNDS; round++) {
  for (const store of stores) await turns(store, round).then(() => reads(store, round));
}

const shown = (value: number) => (value < 10 ? value.toFixed(2) : whole(value));
printTable(machine, [
  ["Median", "Nearly empty", "Full", "Ratio"],
  ...[...(stores[0]?.figures.keys() ?? [])].map((label) => {
    const [empty = 0, full = 0] = stores.map(({ figures }) => median(figures.get(label) ?? []));
    return [label, shown(empty), shown(full), shown(full / empty)];
  }),
]);
