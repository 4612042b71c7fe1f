import { Timer } from "@turnpike/contracts/work";
import { startTestNats } from "@turnpike/testkit";
import * as fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { Blobs } from "./blobs.ts";
import { connectNats } from "./connect.ts";
import { Queue } from "./queue.ts";
import { walk } from "./scan.ts";

const server = await startTestNats();
const nats = await connectNats({ url: server.url, streamReplicas: 1, leaseMs: 1000 });
const blobs = await Blobs.open(nats);
afterAll(async () => {
  await nats.connection.close();
  await server.stop();
});

let queues = 0;

/** A queue whose items have all been delivered to workers of these capacities. */
async function deliveredQueue(capacities) {
  const queue = await Queue.open(nats, blobs, `Q${queues++}`, Timer);
  const count = capacities.reduce((sum, capacity) => sum + capacity);
  const push = (_, at) => queue.push({ tenant: "t", sessionId: `s${at}` }, Timer.create({ dueMs: 1 }));
  await Promise.all(Array.from({ length: count }, push));
  const held = new Map();
  const onDelivery = (delivery) => held.set(delivery.sequence, delivery);
  const workers = await Promise.all(capacities.map((capacity) => queue.work({ capacity, onDelivery, onError() {} })));
  await expect.poll(() => held.size).toBe(count);
  return {
    held,
    left: async () => (await Array.fromAsync(walk(nats, queue.name, ">"))).map(({ sequence }) => sequence),
    [Symbol.asyncDispose]: () => Promise.all(workers.map((worker) => worker.stop(0))),
  };
}

test("one purge removes the finished items before a running one, and those behind it are acked", async () => {
  await using queue = await deliveredQueue([100]);
  using purge = vi.spyOn(nats.manager.streams, "purge");
  for (const [sequence, delivery] of queue.held) if (sequence !== 80) delivery.ack();
  await expect.poll(queue.left).toEqual([80]);
  expect(purge.mock.calls).toEqual([["Q0", { seq: 79 }]]);
});

test("exactly the unfinished items stay, whichever workers hold them", async () => {
  const capacities = fc.constantFrom([90], [60, 30], [30, 30, 30]);
  const unfinished = fc.uniqueArray(fc.integer({ min: 1, max: 90 }), { maxLength: 3 });
  const property = fc.asyncProperty(capacities, unfinished, async (sizes, running) => {
    await using queue = await deliveredQueue(sizes);
    for (const [sequence, delivery] of queue.held) if (!running.includes(sequence)) delivery.ack();
    await expect.poll(queue.left).toEqual(running.toSorted((a, b) => a - b));
  });
  await fc.assert(property, { seed: 21, numRuns: 8 });
});
