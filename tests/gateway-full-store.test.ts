import { EventServiceDefinition } from "@turnpike/contracts/event_service";
import { LOG_STREAM } from "@turnpike/event-store";
import { afterAll, expect, test } from "vitest";
import { KEYS, Stack } from "./src/stack.ts";

const stack = await Stack.start({
  fake: { models: { large: { contextWindow: 100_000_000, maxTokens: 4096 } }, script: () => "Seen." },
  config: { plans: { steady: { mode: "fixed", candidates: ["fake/large"] } } },
});
afterAll(() => stack.stop());

const ask = (content) =>
  fetch(`${stack.url}/v1/chat/completions`, {
    method: "POST",
    headers: { "x-api-key": KEYS.admin.secret, "x-session-id": "full" },
    body: JSON.stringify({ model: "steady", messages: [{ role: "user", content }] }),
  });

test("the event feed has a request's evidence, and not the digests by which it is recognised", async () => {
  await ask("first");
  for await (const { events } of stack.client(EventServiceDefinition).follow({ cursor: "" })) {
    expect(events.map(({ kind }) => kind.$case)).toEqual([
      ...["sessionCreated", "nodeAdded", "stageDecided", "modelCalled", "nodeAdded", "stageEnded"],
    ]);
    break;
  }
});

test("on a full store, requests are answered until their writes fill the backlog, and then cost nothing", async () => {
  const sessionId = (await ask("before")).headers.get("x-turnpike-session");
  const { streams } = (await stack.bus()).nats.manager;
  for (const name of [LOG_STREAM, "OBJ_BLOBS"]) {
    await streams.update(name, { max_bytes: (await streams.info(name)).state.bytes + 10 });
  }
  for (let index = 0; index < 5; index++) expect((await ask("many words ".repeat(1_300_000))).status).toBe(200);

  const calls = stack.fake.requests.length;
  const refused = await ask("one more");
  expect([refused.status, refused.headers.get("retry-after"), stack.fake.requests.length]).toEqual([503, "5", calls]);
  expect((await refused.json()).error).toMatchObject({
    code: "write_backlog_full",
    message: expect.stringContaining("storage is full"),
  });

  for (const name of [LOG_STREAM, "OBJ_BLOBS"]) await streams.update(name, { max_bytes: -1 });
  await expect.poll(async () => (await ask("after")).status, { timeout: 50_000 }).toBe(200);
  await expect.poll(() => stack.events(sessionId, "modelCalled"), { timeout: 50_000 }).toHaveLength(calls + 1);
});
