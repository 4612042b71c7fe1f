import { createHash } from "node:crypto";
import { connectBus } from "@turnpike/event-store";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, expect, test } from "vitest";
import { digestOf, loadContent, storeContent } from "./contents.ts";

const nats = await startTestNats();
const bus = await connectBus({ url: nats.url, streamReplicas: 1, leaseMs: 3000 });
afterAll(() => bus.close().then(() => nats.stop()));

const storedMessages = async () => (await bus.nats.manager.streams.info("CONTROL")).state.messages;

test.each([
  [0, 1],
  [1000, 1],
  [512 * 1024, 2],
  [2_000_000, 4],
])("%i bytes that several replicas store at once are kept once, in %i pieces", async (outputLength, pieces) => {
  const content = createHash("shake128", { outputLength }).digest();
  expect(await loadContent(bus.control, digestOf(content))).toBeUndefined();
  const before = await storedMessages();
  await Promise.all([storeContent(bus.control, content), storeContent(bus.control, content)]);
  await storeContent(bus.control, content);
  expect((await storedMessages()) - before).toBe(pieces);
  expect((await loadContent(bus.control, digestOf(content)))?.equals(content)).toBe(true);
});
