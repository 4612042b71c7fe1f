// Measures what turns cost while they wait for approval, and checks that they resume.
// Usage: nice node bench/approvals.ts [turns] [seconds]

import { setTimeout as sleep } from "node:timers/promises";
import { collect } from "@turnpike/client/pages";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import type { Accepted } from "@turnpike/contracts/session_service";
import { outcomeOf, Stack } from "@turnpike/tests/stack";
import { inspectMachine } from "./src/machine.ts";
import { cpuMsByName } from "./src/processes.ts";

const [turns = 10_000, seconds = 60] = process.argv.slice(2).map(Number);
/**
 * The runner's capacity. It is far below the number of waiting turns, so if they kept their slots they would block the
 * rest.
 */
const MAX_TURNS = 64;
const SETTLE_MS = 15_000;

const machine = inspectMachine();
const agents = { main: { model: "fake/large", tools: { allow: ["clock"], ask: ["clock"] } } };
const stack = await Stack.start({ idle: true, config: { agents, runtime: { maxTurnsPerReplica: MAX_TURNS } } });
stack.fake.script = ({ last }) => {
  stack.fake.requests.length = 0;
  if (last.role === "tool") return /\d{4}-\d\d/.test(last.text) ? "ran" : last.text;
  return { toolCalls: [{ name: "clock" }] };
};

async function inParallel<Item>(items: readonly Item[], work: (item: Item) => Promise<unknown>): Promise<void> {
  const left = items.values();
  const drain = async () => {
    for (const item of left) await work(item);
  };
  await Promise.all(Array.from({ length: 32 }, drain));
}

/** Prints the CPU use of Turnpike, NATS and Postgres together, after earlier work has settled. */
async function reportCpu(when: string, pid: number): Promise<void> {
  await sleep(SETTLE_MS);
  const names = new Map([[pid, "turnpike"]]);
  const before = cpuMsByName(names);
  await sleep(seconds * 1000);
  const used = Object.entries(cpuMsByName(names)).map(([name, ms]) => [name, ms - (before[name] ?? 0)] as const);
  const share = (ms: number) => `${(ms / seconds / 10).toFixed(2)}%`;
  const total = used.reduce((sum, [, ms]) => sum + ms, 0);
  console.log(`${when}: ${share(total)} of a core (${used.map(([name, ms]) => `${name} ${share(ms)}`).join(", ")})`);
}

async function waitingIds(): Promise<string[]> {
  const read = (pageToken: string) => stack.client(ApprovalServiceDefinition).list({ limit: 1000, pageToken });
  return await collect(Infinity, read, (page) => page.approvals.map(({ id }) => id));
}

try {
  console.log(machine);
  const first = await stack.up();
  await reportCpu("Nothing waiting", first.pid);

  const accepted = new Map<string, Accepted>();
  await inParallel(Array<string>(turns).fill("What time is it?"), async (text) => {
    const message = await stack.sessions.send({ agent: "main", text });
    accepted.set(`${message.sessionId}.1`, message);
  });
  const { streams } = (await stack.bus()).nats.manager;
  const held = async () => (await streams.info("INBOX")).state.messages;
  while ((await held()) > 0) await sleep(200);
  console.log(
    `${(await waitingIds()).length} wait, on a runner with room for ${MAX_TURNS}. It holds ${await held()} of them.`,
  );
  await reportCpu(`${turns} waiting`, first.pid);

  await first.kill();
  await stack.up();
  const startedMs = performance.now();
  let resumed = 0;
  await inParallel(await waitingIds(), async (id) => {
    await stack.client(ApprovalServiceDefinition).answer({ id, approved: true });
    if ((await outcomeOf(stack.sessions.watch(accepted.get(id) ?? {}))).text === "ran") resumed++;
  });
  const took = ((performance.now() - startedMs) / 1000).toFixed(1);
  console.log(
    `After kill -9 and a restart, ${resumed} of ${turns} were approved, ran their tool and answered, in ${took} s.`,
  );
  if (resumed !== turns) process.exitCode = 1;
} finally {
  await stack.stop();
}
