// Measures how long 32 busy sessions stall when a replica dies or pauses.
// Usage: node bench/recovery.ts [part of a fault point's name]
import { setTimeout as sleep } from "node:timers/promises";
import { FAULT_POINTS } from "@turnpike/service-kit";
import { BusyCluster, type Conversation } from "@turnpike/tests/cluster/busy-cluster";
import { checkConversations } from "@turnpike/tests/cluster/check";
import { inspectMachine } from "./src/machine.ts";

const PAUSE_MS = 5000;

const machine = inspectMachine();
const cluster = await BusyCluster.start();
const { stack } = cluster;

/** The longest that any session went without a commit, or waited for a summary, from `sinceMs` on. */
async function longestStandstillMs(conversations: readonly Conversation[], sinceMs: number): Promise<number> {
  const { log } = await stack.bus();
  let longest = 0;
  for (const { key, sessionId, startedMs } of conversations) {
    let [lastMs, askedMs] = [startedMs, 0];
    for (const { commit } of await log.since({ tenant: key.tenant, sessionId }, 0)) {
      longest = Math.max(longest, commit.timeMs - Math.max(lastMs, sinceMs));
      lastMs = commit.timeMs;
      for (const { kind } of commit.events) {
        if (kind?.$case === "summaryEnded") longest = Math.max(longest, commit.timeMs - Math.max(askedMs, sinceMs));
        if (kind?.$case === "summaryRequested") askedMs = commit.timeMs;
      }
    }
  }
  return longest;
}

/** The longest time that a read of the projections took, measured until `over` resolves. */
async function longestReadMs(over: Promise<unknown>): Promise<number> {
  let longest = 0;
  for (let ended = false; !ended; ended = (await Promise.race([over, sleep(50)])) !== undefined) {
    const started = performance.now();
    await cluster.settled();
    longest = Math.max(longest, performance.now() - started);
  }
  return longest;
}

try {
  console.log(`${machine.cpu}, ${machine.cores} cores, load ${machine.loadBefore}.\n`);
  console.log("| Fault | Longest standstill, s | Longest read, s |\n| --- | --- | --- |");
  await cluster.run(sleep(3000));
  const faults = [
    ...FAULT_POINTS.map((point) => [point, "SIGKILL"] as const),
    ...FAULT_POINTS.filter((point) => point.startsWith("turn-runner")).map((point) => [point, "SIGSTOP"] as const),
  ];
  for (const [point, signal] of faults.filter(([point]) => point.includes(process.argv[2] ?? ""))) {
    const [victim, service] = await cluster.arm(point, signal, 20);
    // Measure from the replica's death. Before that it is still starting its MCP servers, which is not part of
    // recovery.
    const diedMs = victim.finished.then(() => Date.now());
    const running = cluster.run(
      signal === "SIGKILL" ? victim.finished : sleep(PAUSE_MS).then(() => victim.signal("SIGCONT")),
    );
    const [conversations, readMs] = await Promise.all([running, longestReadMs(running)]);
    await checkConversations(cluster, conversations);
    const standstillMs = await longestStandstillMs(conversations, signal === "SIGKILL" ? await diedMs : 0);
    console.log(`| ${signal} at ${point} | ${(standstillMs / 1000).toFixed(1)} | ${(readMs / 1000).toFixed(1)} |`);
    await cluster.replace(service, 0);
  }
} finally {
  await cluster.stop();
}
