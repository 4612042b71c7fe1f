import { FAULT_POINTS } from "@turnpike/service";
import { afterAll, expect, test } from "vitest";
import { BusyCluster } from "./src/busy-cluster.ts";

const cluster = await BusyCluster.start();
afterAll(() => cluster.stack.stop());

test.each(FAULT_POINTS)("with kill -9 at %s, 32 busy sessions lose and repeat nothing", async (point) => {
  const victim = await cluster.arm(point, "SIGKILL", point.startsWith("projector") ? 3 : 12);
  const conversations = await cluster.run(victim.finished);
  expect((await victim.finished).code).toBe(null);
  await cluster.check(conversations);
  await cluster.replace(victim);
});

test("the checker notices an answer that a caller did not get", async () => {
  const conversations = await cluster.run(Promise.resolve());
  conversations[7].answers.reverse();
  await expect(cluster.check(conversations)).rejects.toThrow(/answer to 0/);
});
