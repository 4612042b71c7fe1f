import { connectBus } from "@turnpike/event-store";
import { ensureStream, FORMAT } from "@turnpike/nats";
import { afterAll, expect, test } from "vitest";
import { NatsCluster } from "./src/cluster/nats-cluster.ts";

const cluster = await NatsCluster.start();
const buses = [];
afterAll(async () => {
  await Promise.all(buses.map((bus) => bus.close()));
  await cluster.stop();
});

function startTogether(streamReplicas) {
  const start = async () => {
    const bus = await connectBus({ url: cluster.url, leaseMs: 1500, streamReplicas });
    buses.push(bus);
    await bus.keyValue("SHARED", 60_000);
    return bus;
  };
  return Promise.all(Array.from({ length: 8 }, start));
}

async function copies({ nats }) {
  return new Set((await Array.fromAsync(nats.manager.streams.list())).map(({ config }) => config.num_replicas));
}

test("replicas that start together agree on one set of streams, add copies when asked, and never take any away", async () => {
  const [bus] = await startTogether(1);
  const address = { tenant: "default", sessionId: "kept" };
  const sequence = await bus.log.append({ ...address, previous: 0, timeMs: 0, events: [] });
  expect(await copies(bus)).toEqual(new Set([1]));

  await startTogether(3);
  await startTogether(1);
  expect(await copies(bus)).toEqual(new Set([3]));
  expect(new Set(buses.map(({ log, inbox }) => `${log.generation} ${inbox.generation}`)).size).toBe(1);
  expect((await bus.log.head(address)).sequence).toBe(sequence);
});

test.for([
  ["an older", FORMAT - 1, "ours"],
  ["a newer", FORMAT + 1, "theirs"],
])("a stream of %s format", async ([, format, winner]) => {
  const name = `FORMAT_${format}`;
  const { streams } = buses[0].nats.manager;
  await streams.add({ name, description: "theirs", metadata: { generation: "7", format: String(format) } });
  const generations = await Promise.all(
    buses.slice(0, 8).map(({ nats }) => ensureStream(nats, { name, description: "ours" })),
  );
  expect(new Set(generations)).toEqual(new Set([7]));
  expect((await streams.info(name)).config.description).toBe(winner);
});
