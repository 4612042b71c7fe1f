// Measures the projector and its readers through the public API.
// Usage: node bench/projections.ts [sessions]
import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { AdminServiceDefinition } from "@turnpike/contracts/admin_service";
import { Commit } from "@turnpike/contracts/event";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { Role } from "@turnpike/contracts/message";
import { Stack } from "@turnpike/tests/stack";
import { created, type Events, inParallel, node, PLANS, projected, stage, turn } from "./src/history.ts";
import { inspectMachine } from "./src/machine.ts";
import { cpuMsByName } from "./src/processes.ts";
import { median } from "./src/statistics.ts";

const SESSIONS = Number(process.argv[2] ?? 100_000);
const STAGES_EACH = 10;
const LIVE_TURNS = 4800;
const DAYS = 30;

async function time(label: string, call: () => Promise<unknown>): Promise<void> {
  const timesMs: number[] = [];
  while (timesMs.length < 7) {
    const startedAt = performance.now();
    await call();
    timesMs.push(performance.now() - startedAt);
  }
  console.log(`${label}: median ${median(timesMs).toFixed(0)} ms, slowest ${Math.max(...timesMs).toFixed(0)} ms`);
}

console.log(inspectMachine());
const stack = await Stack.start({
  idle: true,
  config: { plans: PLANS },
});
try {
  const [projector] = await Promise.all([stack.serve("projector"), stack.serve("router"), stack.serve("ingress")]);
  const { log } = await stack.bus();
  const evidence = stack.client(EvidenceServiceDefinition);
  const heads = new Map<string, number>();
  async function append(sessionId: string, events: Events, timeMs = Date.now()): Promise<void> {
    const previous = heads.get(sessionId);
    const sequence = await log.append(Commit.fromPartial({ tenant: "default", sessionId, previous, timeMs, events }));
    ok(sequence, `Another commit of ${sessionId} came first.`);
    heads.set(sessionId, sequence);
  }
  const rebuild = () => Array.fromAsync(stack.client(AdminServiceDefinition).rebuildProjections({}));

  /** Prints the CPU time of each named process, and returns the seconds that passed. */
  async function cpuPer(count: number, label: string, names: string[], work: () => Promise<unknown>): Promise<number> {
    const cpuMs = () => cpuMsByName(new Map([[projector.pid, "projector"]]));
    const [before, startedAt] = [cpuMs(), performance.now()];
    await work();
    const after = cpuMs();
    const shares = names.map((name) => `${name} ${(((after[name] ?? 0) - (before[name] ?? 0)) / count).toFixed(3)}`);
    console.log(`${label}: ${shares.join(", ")}`);
    return (performance.now() - startedAt) / 1000;
  }

  const converse = async () => {
    await inParallel(LIVE_TURNS / STAGES_EACH, async () => {
      const sessionId = randomUUID();
      for (let number = 1; number <= STAGES_EACH; number++) {
        const [started, finished] = turn(number);
        await append(sessionId, number === 1 ? [created(sessionId), ...started] : started);
        await delay(40);
        await append(sessionId, finished);
      }
    });
    await stack.sessions.list({});
  };
  await converse();
  const liveSeconds = await cpuPer(LIVE_TURNS, "Live, CPU-ms a turn", ["projector", "postgres"], converse);
  console.log(`Live: ${Math.round(LIVE_TURNS / liveSeconds)} turns/s`);
  const seconds = await cpuPer(
    2 * LIVE_TURNS,
    "Rebuild, CPU-ms a turn",
    ["projector", "postgres", "nats-server"],
    rebuild,
  );
  console.log(`Rebuild: ${Math.round((2 * LIVE_TURNS * turn(1).flat().length) / seconds)} events/s`);
  await cpuPer(10, "Idle, CPU-ms a second", ["projector", "postgres"], () => delay(10_000));

  const deep = Array.from({ length: 10_000 }, (_, at) => node(`n${at}`, at ? `n${at - 1}` : "", Role.USER, 200));
  await append("deep", [created("deep"), ...deep]);
  await append("usual", [created("usual"), ...deep.slice(0, 100)]);
  await inParallel(SESSIONS, (index) => {
    const stages = Array.from({ length: STAGES_EACH }, (_, at) => stage(at + 1).flat());
    const ageMs = (1 - index / SESSIONS) * DAYS * 86_400_000;
    return append(randomUUID(), [created(`session ${index}`), ...stages.flat()], Date.now() - ageMs);
  });
  await projected(stack);

  const report = () => evidence.getReport({ plan: "auto" });
  const replay = () => evidence.replay({ plan: "auto", trust: { $case: "threshold", value: 0.65 } });
  const stages = SESSIONS * STAGES_EACH + 2 * LIVE_TURNS;
  await time(`Report of ${stages} stages`, report);
  await time(`Replay of ${stages} stages`, replay);
  await time("List", () => stack.sessions.list({}));
  await time("List by agent", () => stack.sessions.list({ agent: "main" }));
  await time("Find by name", () => stack.sessions.list({ agent: "main", name: "usual" }));
  await time("Tree of 100 nodes", () => stack.sessions.getTree({ sessionId: "usual" }));
  await time("Branch of 10,000 nodes", () => stack.sessions.getBranch({ sessionId: "deep" }));

  const before = [await report(), await replay()] as const;
  strictEqual(before[0].total?.stages, stages);
  const startedAt = performance.now();
  await rebuild();
  console.log(`Rebuild of everything: ${Math.round((performance.now() - startedAt) / 1000)} s`);
  deepStrictEqual([await report(), await replay()], before);
  console.log("Report and replay are identical after the rebuild.");
} finally {
  await stack.stop();
}
