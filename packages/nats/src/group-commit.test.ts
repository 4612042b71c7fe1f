import { startTestNats } from "@turnpike/testkit";
import * as fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { connectNats } from "./connect.ts";
import { walk } from "./scan.ts";
import { StreamReader } from "./stream-reader.ts";
import { ensureStream, isConflict, isFull, isOlderThan } from "./streams.ts";

const server = await startTestNats();
const connect = () => connectNats({ url: server.url, streamReplicas: 1, leaseMs: 2000 });
const [nats, other] = await Promise.all([connect(), connect()]);
afterAll(async () => {
  await Promise.all([nats.connection.close(), other.connection.close()]);
  await server.stop();
});

const withBatches = test.skipIf(isOlderThan(nats.connection, "2.15"));
const batchesOf = (messages) => new Set(messages.map(({ headers }) => headers?.get("Nats-Batch-Id") || "none"));

async function newStream(settings = {}) {
  const name = crypto.randomUUID();
  await ensureStream(nats, { name, subjects: [`test.${name}.*`], ...settings }, { groupCommit: true });
  const store = (key, text, options = {}) => nats.batching.store(`test.${name}.${key}`, Buffer.from(text), options);
  const storeMany = (count) => Promise.all(Array.from({ length: count }, (_, at) => store(at, "text")));
  return { name, store, storeMany, stored: () => Array.fromAsync(walk(nats, name, ">")) };
}

test("each of many simultaneous writes gets the answer that it would get alone, and they are stored in order", async () => {
  const rarely = (arbitrary) => fc.oneof({ weight: 12, arbitrary: fc.constant(undefined) }, arbitrary);
  const write = fc.record({ key: fc.nat(2000), expected: fc.option(fc.constant(0)), stale: rarely(fc.constant(true)) });
  const writes = fc.tuple(fc.array(write, { minLength: 60, maxLength: 120 }), rarely(fc.nat(59)));
  const property = fc.asyncProperty(writes, async ([all, repeated]) => {
    const { store, stored } = await newStream();
    const requests = all.map(({ key, expected, stale }, at) => {
      const lastSubjectSequence = stale ? 1_000_000 : expected;
      const expect = lastSubjectSequence === null ? undefined : { lastSubjectSequence };
      return { key, text: `${at}`, options: { expect, msgID: `${at}` } };
    });
    if (repeated !== undefined) requests.push({ key: "repeat", text: "repeat", options: { msgID: `${repeated}` } });

    const [texts, keys, ids] = [[], new Set(), new Map()];
    const answersAlone = requests.map(({ key, text, options: { expect, msgID } }) => {
      if (ids.has(msgID)) return ids.get(msgID);
      if (expect && (expect.lastSubjectSequence > 0 || keys.has(key))) return "conflict";
      keys.add(key);
      ids.set(msgID, texts.push(text));
      return texts.length;
    });
    const answer = ({ key, text, options }) =>
      store(key, text, options).catch((error) => (isConflict(error) ? "conflict" : error));
    expect(await Promise.all(requests.map(answer))).toEqual(answersAlone);
    expect((await stored()).map(({ data }) => data.toString())).toEqual(texts);
  });
  await fc.assert(property, { seed: 21, numRuns: 12 });
});

withBatches("writes share a batch although one of them conflicts, and a lone write has none", async () => {
  const { store, storeMany, stored } = await newStream();
  const conflicting = store("stale", "text", { expect: { lastSubjectSequence: 7 } }).catch(isConflict);
  await storeMany(100);
  expect(await conflicting).toBe(true);
  await store("alone", "text");
  const messages = await stored();
  expect([...batchesOf(messages.slice(0, 100))]).toEqual([expect.not.stringMatching("none")]);
  expect([...batchesOf(messages.slice(100))]).toEqual(["none"]);
});

test("a stream that fills up takes the writes that fit, and tells the others that it is full", async () => {
  const { store } = await newStream({ max_msgs: 40 });
  const answers = await Promise.all(Array.from({ length: 50 }, (_, at) => store(at, "text").catch(isFull)));
  expect(answers).toEqual(Array.from({ length: 50 }, (_, at) => (at < 40 ? at + 1 : true)));
});

withBatches("another process is given a batch's messages only once NATS has confirmed the batch", async () => {
  const { name, store, storeMany } = await newStream();
  await storeMany(40);
  await store("after", "text");
  using reader = new StreamReader(other, name, 0);
  const read = other.batching.read.bind(other.batching);
  using confirm = vi.spyOn(other.batching, "read");

  // This is what a reader finds after NATS has crashed between delivering a batch and syncing it.
  confirm.mockResolvedValue(undefined);
  await expect(reader.next({ batch: 100, waitMs: 0 })).rejects.toThrow("a delivery was lost");

  confirm.mockReset().mockImplementation(read);
  const messages = await reader.next({ batch: 100, waitMs: 0 });
  expect(messages.map(({ sequence }) => sequence)).toEqual(Array.from({ length: 41 }, (_, at) => at + 1));
  expect(confirm).toHaveBeenCalledTimes(1);
});
