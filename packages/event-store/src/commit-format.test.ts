import { headers } from "@nats-io/transport-node";
import { Commit } from "@turnpike/contracts/event";
import { LedgerEntry } from "@turnpike/contracts/ledger";
import { FORMAT } from "@turnpike/nats";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, expect, test } from "vitest";
import { connectBus } from "./bus.ts";
import { appendLedgerEntry } from "./ledger.ts";

const server = await startTestNats();
const bus = await connectBus({ url: server.url, streamReplicas: 1, leaseMs: 1500 });
afterAll(async () => {
  await bus.close();
  await server.stop();
});

test("a commit names the lowest format that may read it, and not its writer's", async () => {
  const sequences = [
    await bus.log.append(Commit.create({ tenant: "t", sessionId: "hosted" })),
    await bus.log.append(Commit.create({ tenant: "t", sessionId: "gateway", id: "one" })),
    await appendLedgerEntry(bus.nats, "t", LedgerEntry.create()),
  ];
  const stored = await Promise.all(sequences.map((sequence) => bus.log.at(sequence)));
  expect(stored.map(({ commit }) => commit.format)).toEqual([1, 2, 2]);
});

test("a large body that a newer release has packed is refused before it is read, so it is not taken for damage", async () => {
  const fields = headers();
  fields.set("Turnpike-Blob", "packed-in-a-new-way");
  fields.set("Turnpike-Format", String(FORMAT + 1));
  const sequence = await bus.nats.batching.store("tp.log.t.newer", undefined, { headers: fields });
  await expect(bus.log.at(sequence)).rejects.toMatchObject({ code: "newer_format" });
});
