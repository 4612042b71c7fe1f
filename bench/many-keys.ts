// Measures a turn, start-up and a month's reports with many keys and a large ledger, beside an empty installation.
// Usage: node bench/many-keys.ts [--rows 10000000] [--keys 5000] [--people 1000] [--users 20000] [--per-entry 50]
//                                [--rounds 5] [--seconds 5] [--sessions 32]
// The history is written straight to the log, `--per-entry` calls to an entry, as a busy installation writes it. Under a
// budget, the full installation's sessions each use another of its keys, and the empty one has a single key.
import { strictEqual } from "node:assert";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { createClient } from "@turnpike/client";
import { parseConfig } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { connectBus } from "@turnpike/event-store";
import { openDatabase } from "@turnpike/projections/store";
import { addCallers, addHistory, BUDGET, DAY_MS, DAYS } from "./src/company.ts";
import { type Client, drive } from "./src/driver.ts";
import { httpClient } from "./src/http-client.ts";
import { inspectMachine } from "./src/machine.ts";
import { residentMb, whole } from "./src/meter.ts";
import { descendants } from "./src/processes.ts";
import { loopback, Rig } from "./src/rig.ts";
import { median } from "./src/statistics.ts";
import { startServer } from "./src/systems/servers.ts";
import { table } from "./src/table.ts";

const DEFAULTS = {
  ...{ rows: 10_000_000, keys: 5000, people: 1000, users: 20_000, "per-entry": 50 },
  ...{ rounds: 5, seconds: 5, sessions: 32 },
};
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: "string" }])),
});
const options = {
  ...DEFAULTS,
  ...Object.fromEntries(Object.entries(values).map(([name, text]) => [name, Number(text)])),
};
const company = { ...options, perEntry: options["per-entry"] };
const script = { replyBytes: 400, chunks: 20, paceMs: 0, tool: false };
const workload = { name: "plain", sessions: options.sessions, turns: 10, messageBytes: 200, script, systems: [] };
const never = new AbortController().signal;

const machine = inspectMachine();
await using rig = new Rig();
const modelPort = await rig.freePort();
rig.node("model", join(import.meta.dirname, "src/model.ts"), { port: modelPort, script });
await rig.ready(loopback(modelPort));

const configFile = join(rig.dir, "turnpike.json5");
const models = { large: { contextWindow: 200_000, maxTokens: 8192, price: { input: 0.1, output: 0.4 } } };
const keys = {
  admin: { secret: "admin", role: "admin" },
  unlimited: { secret: "unlimited" },
  // It has a tenant to itself, so that the empty installation's other turns meet no budget at all.
  budgeted: { secret: "budgeted", tenant: "budgeted", budget: BUDGET },
};
const providers = {
  scripted: { protocol: "openai-chat", baseUrl: `${loopback(modelPort)}/v1`, apiKey: "none", models },
};
writeFileSync(configFile, JSON.stringify({ keys, providers, agents: { bench: { model: "scripted/large" } } }));

async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

async function step<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const startedAt = performance.now();
  const result = await work();
  console.error(`${name}: ${((performance.now() - startedAt) / 1000).toFixed(1)} s`);
  return result;
}

async function startServers() {
  const own = rig.use(new Rig());
  return { nats: await startServer(own, "NATS"), postgres: await startServer(own, "Postgres") };
}

/** Runs `turnpike up` on some servers, until the result is disposed of. */
async function up({ nats, postgres }: Awaited<ReturnType<typeof startServers>>) {
  const own = rig.use(new Rig());
  const [http, grpc] = [await rig.freePort(), await rig.freePort()];
  const url = loopback(http);
  const flags = ["--config", configFile, "--data", own.dir, "--http-port", `${http}`, "--grpc-port", `${grpc}`];
  const earlier = new Set(descendants(process.pid).map(({ pid }) => pid));
  const startMs = await timeMs(() => {
    const env = { NATS_URL: nats.url, DATABASE_URL: postgres.url };
    own.spawn("turnpike", join(import.meta.dirname, "../bin/turnpike"), ["up", ...flags], env);
    return own.ready(`${url}/readyz`);
  });
  const child = descendants(process.pid).find(({ pid, parent }) => parent === process.pid && !earlier.has(pid));
  const tenants = createClient(TenantServiceDefinition, { url, key: "admin" });
  const processesOf = (...roots: (number | undefined)[]) => {
    const pids = new Set(roots);
    return descendants(process.pid).filter(({ pid, parent }) => (pids.has(pid) || pids.has(parent)) && pids.add(pid));
  };
  return {
    ...{ startMs, tenants, stop: () => own.disposeAsync() },
    cpuMs: () => processesOf(child?.pid, nats.pid, postgres.pid).reduce((sum, { cpuMs }) => sum + cpuMs, 0),
    memoryMb: () => residentMb(processesOf(child?.pid).map(({ pid }) => pid)),
    /** Each session takes the next of the keys. */
    clientOf(secrets: readonly string[]): Client {
      const headers = { authorization: "" };
      const client = httpClient(own, { origin: url, model: "agent/bench", headers });
      let sessions = 0;
      return (session, preamble) => {
        const [send, secret] = [client(session, preamble), secrets[sessions++ % secrets.length]];
        return (turn) => {
          headers.authorization = `Bearer ${secret}`;
          return send(turn);
        };
      };
    },
    /** Resolves with the number of calls in the ledger, once the projector has caught up. */
    async settle(): Promise<number> {
      for (;;) {
        try {
          return (await tenants.getUsage({ allTenants: true })).rows[0]?.calls ?? 0;
        } catch (error) {
          if (!(error instanceof TurnpikeError && error.kind === "unavailable")) throw error;
          await sleep(1000);
        }
      }
    },
  };
}

const todayMs = Math.floor(Date.now() / DAY_MS) * DAY_MS;
const servers = { empty: await startServers(), full: await startServers() };
const bus = await connectBus({ url: servers.full.nats.url, ...parseConfig({}).runtime });
const secrets = await step("Creating the keys and people", () => addCallers(bus, company));
await step("Writing the ledger", () => addHistory(bus, company, todayMs));
await bus.close();
for (const [name, ofOne] of Object.entries(servers)) {
  const first = await up(ofOne);
  strictEqual(await step(`Projecting the ${name} log`, first.settle), name === "full" ? company.rows : 0);
  // This waits for the snapshot of the balance, which the projector of a running installation keeps current.
  await step("Reading the budgets", () => first.tenants.listBudgets({}));
  await first.stop();
  // A real installation gathers its month slowly. Without this, Postgres would tidy up after the load while turns are timed.
  await using sql = openDatabase(ofOne.postgres.url);
  await step("Vacuuming", async () => {
    await sql`vacuum analyze`;
    await sql`checkpoint`;
  });
}

const [empty, full] = [await up(servers.empty), await up(servers.full)];
const cases = [
  { name: "Under a key's budget", clients: [empty.clientOf(["budgeted"]), full.clientOf(secrets)] },
  { name: "Without a budget", clients: [empty.clientOf(["unlimited"]), full.clientOf(["unlimited"])] },
];
const rows = [["", "Empty", "Full", "Ratio"]];
function compare(name: string, unit: string, [one = 0, other = 0]: number[]): void {
  const figure = (value: number) => `${value < 100 ? value.toFixed(2) : whole(value)} ${unit}`;
  rows.push([name, figure(one), figure(other), (other / one).toFixed(2)]);
}
compare("Start-up", "ms", [empty.startMs, full.startMs]);
const firstMs = [];
for (const client of cases[0]?.clients ?? []) {
  firstMs.push(await timeMs(() => drive(client, { ...workload, sessions: 1, turns: 1 }, 0, never)));
}
compare("The first turn under a budget", "ms", firstMs);

const runs = cases.flatMap(({ name, clients }) =>
  [empty, full].map((install, index) => {
    return { name, install, client: clients[index] as Client, cpuMs: [] as number[], latencyMs: [] as number[] };
  }),
);
// The first round warms up. Each round has every run, in the opposite order to the round before.
for (let round = 0; round <= options.rounds; round++) {
  for (const { install, client, cpuMs } of round % 2 ? runs.toReversed() : runs) {
    await install.settle();
    const before = install.cpuMs();
    const loaded = await drive(client, workload, options.seconds * (round === 0 ? 2 : 1), never);
    await install.settle();
    if (round > 0) cpuMs.push((install.cpuMs() - before) / loaded.latencyMs.length);
  }
}
// A lone turn mostly waits for the disk, whose speed drifts. So the runs take turns, one short conversation each.
const endsAt = performance.now() + options.rounds * options.seconds * 1000;
for (let pass = 0; performance.now() < endsAt; pass++) {
  for (const { client, latencyMs } of pass % 2 ? runs.toReversed() : runs) {
    latencyMs.push(...(await drive(client, { ...workload, sessions: 1 }, 0, never)).latencyMs);
  }
}
for (const [name, sides] of Map.groupBy(runs, (run) => run.name)) {
  compare(
    `${name}: CPU for a turn`,
    "ms",
    sides.map(({ cpuMs }) => median(cpuMs)),
  );
  compare(
    `${name}: one turn alone`,
    "ms",
    sides.map(({ latencyMs }) => median(latencyMs)),
  );
}
compare("Memory of Turnpike's process", "MB", [empty.memoryMb(), full.memoryMb()]);

const dayText = (timeMs: number) => new Date(timeMs).toISOString().slice(0, 10);
const month = { from: dayText(todayMs - (DAYS - 1) * DAY_MS), to: dayText(todayMs) };
const usageBy =
  (by: string, more = {}) =>
  async () =>
    (await full.tenants.getUsage({ ...month, by: by.split(","), ...more })).rows;
const reports = {
  ...Object.fromEntries(
    ["day", "model", "agent", "person", "key", "key,model", "user"].map((by) => [`By ${by}`, usageBy(by)]),
  ),
  "By key, for all tenants": usageBy("key", { allTenants: true }),
  "By user, the top 100": usageBy("user", { top: 100 }),
  "By user,model, the top 100": usageBy("user,model", { top: 100 }),
  "One key's, by user": usageBy("user", { key: "key-0" }),
  "Every budget": async () => (await full.tenants.listBudgets({})).budgets,
};
const reportRows = [[`Report of ${DAYS} days`, "Rows", "First", "Median of 5"]];
await full.settle();
for (const [name, read] of Object.entries(reports)) {
  let count = 0;
  const times = [];
  while (times.length < 5) times.push(await timeMs(async () => (count = (await read()).length)));
  reportRows.push([name, whole(count), `${whole(times[0] ?? 0)} ms`, `${whole(median(times))} ms`]);
}

console.log(`${machine.cpu}, ${machine.cores} cores, load ${machine.loadBefore}.`);
console.log(
  `${whole(company.rows)} calls of ${whole(company.keys)} keys, ${whole(company.people)} people and ${whole(company.users)} end users.`,
);
console.log(`\n${table(rows)}\n\n${table(reportRows)}`);
