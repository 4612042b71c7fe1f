import { Objm } from "@nats-io/obj";
import { purge, shred } from "@turnpike/nats";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, expect, test } from "vitest";
import { connectBus } from "./bus.ts";

const server = await startTestNats();
const bus = await connectBus({ url: server.url, leaseMs: 2000, streamReplicas: 1 });
afterAll(async () => {
  await bus.close();
  await server.stop();
});
const { blobs, nats } = bus;
/** Earlier releases stored their blobs through this client. */
const client = await new Objm(nats.client).open("BLOBS");

const at = (sessionId) => ({ tenant: "default", sessionId });
const stored = async () => (await nats.manager.streams.info("OBJ_BLOBS")).state;
const erase = async (address, removal = shred) =>
  blobs.removeAll(address, (await blobs.inventory(address)).lastSequence, removal);

test.each([0, 1, 128 * 1024, 1_500_000])("the object store's own client reads a blob of %i bytes", async (size) => {
  const bytes = Buffer.alloc(size, "abc");
  const name = await blobs.put(at("plain"), bytes);
  expect(Buffer.compare(await blobs.get(at("plain"), name), bytes)).toBe(0);
  expect(Buffer.compare(await client.getBlob(`default.plain/${name}`), bytes)).toBe(0);
});

test.each([
  ["overwritten", shred],
  ["purged", purge],
])("a session's blobs are %s without a listing of anybody else's", async (sessionId, removal) => {
  await blobs.completeIndex();
  const before = (await stored()).messages;
  for (const name of ["one", "two", "two", "with.dots/and spaces"])
    await blobs.put(at(sessionId), Buffer.from("x"), name);
  const filters = new Set();
  const spy = nats.connection.subscribe("$JS.API.STREAM.INFO.OBJ_BLOBS", {
    callback: (_, request) => filters.add(request.data.length > 0 ? request.json().subjects_filter : undefined),
  });
  expect((await blobs.inventory(at(sessionId))).count).toBe(3);
  await erase(at(sessionId), removal);
  spy.unsubscribe();
  expect([...filters].filter(Boolean)).toEqual([`$O.BLOBS.C.default.${sessionId}.>`]);
  expect((await stored()).messages).toBe(before);
});

test("a blob that is stored after the inventory is spared", async () => {
  await blobs.put(at("reused"), Buffer.from("old"), "snapshot");
  const { lastSequence } = await blobs.inventory(at("reused"));
  await blobs.put(at("reused"), Buffer.from("new"), "snapshot");
  await blobs.removeAll(at("reused"), lastSequence, shred);
  expect(String(await blobs.get(at("reused"), "snapshot"))).toBe("new");
});

test("the blobs of an earlier release are found, also those that it writes during an upgrade", async () => {
  const put = (name) => client.putBlob({ name }, Buffer.alloc(200_000, "old"));
  await Promise.all([put("default.old/early"), put("default.neighbour/kept")]);
  await blobs.completeIndex();
  await put("default.old/late");
  await blobs.put(at("old"), Buffer.from("new"));
  const { nuid } = await client.info("default.old/late");

  expect((await blobs.inventory(at("old"))).count).toBe(3);
  await erase(at("old"));
  expect((await blobs.names()).has("default.old")).toBe(false);
  expect(await nats.batching.read("OBJ_BLOBS", { last_by_subj: `$O.BLOBS.C.${nuid}` })).toBeUndefined();
  expect(await blobs.get(at("neighbour"), "kept")).toHaveLength(200_000);
});

test("they are found in a store that has no room to index them", async () => {
  await client.putBlob({ name: "default.cramped/one" }, Buffer.from("old"));
  await nats.manager.streams.update("OBJ_BLOBS", { max_msgs: (await stored()).messages });
  expect([await blobs.completeIndex(), (await blobs.inventory(at("cramped"))).count]).toEqual([false, 1]);
  await erase(at("cramped"));
  expect((await blobs.names()).has("default.cramped")).toBe(false);
});
