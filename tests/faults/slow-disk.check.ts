import { spawnSync } from "node:child_process";
import { walk } from "@turnpike/nats";
import { expect, test, vi } from "vitest";
import { BusyCluster } from "../src/cluster/busy-cluster.ts";
import { checkConversations, checkRebuild } from "../src/cluster/check.ts";
import { NatsCluster } from "../src/cluster/nats-cluster.ts";
import { slowDisk } from "../src/slow-disk.ts";

test("a single NATS on a slow disk is killed while writes share their syncs, and nothing is lost or repeated", {
  timeout: 480_000,
}, async ({ skip, onTestFinished }) => {
  skip(spawnSync("strace", ["-V"]).error !== undefined, "strace, which slows the disk, is not installed");
  const nats = await NatsCluster.start({ size: 1, launcher: slowDisk(10) });
  const cluster = await BusyCluster.start(nats);
  onTestFinished(() => cluster.stop());

  async function strike() {
    for (let kills = 0; kills < 6; kills++) {
      // Acks are replaced by purges only while one runner has all of the inbox's items.
      if (kills === 3) await cluster.replicas("turn-runner")[1].kill();
      const before = cluster.answered;
      await vi.waitUntil(() => cluster.answered >= before + 100, { timeout: 120_000 });
      await nats.halt();
      await nats.resume();
    }
  }
  const striking = strike();
  const [conversations] = await Promise.all([cluster.run(striking), striking]);
  await checkConversations(cluster, conversations);
  await checkRebuild(cluster);

  const commits = await Array.fromAsync(walk((await cluster.stack.bus()).nats, "LOG", ">"));
  expect(commits.filter(({ headers }) => headers?.has("Nats-Batch-Id")).length).toBeGreaterThan(100);
});
