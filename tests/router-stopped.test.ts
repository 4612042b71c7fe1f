import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { trainDecider } from "@turnpike/local-decider/learning";
import { FakeTelegram } from "@turnpike/testkit/fake-chat";
import { startFakeDecider } from "@turnpike/testkit/fake-decider";
import { afterAll, expect, test } from "vitest";
import { channelsOf } from "./src/chats.ts";
import { KEYS, Stack } from "./src/stack.ts";

const EASY = "Rename a variable";
const auto = { mode: "difficulty", regular: ["fake/small"], primary: ["fake/large"] };
const telegram = new FakeTelegram();
const [judge] = await Promise.all([startFakeDecider(), telegram.start()]);
const stack = await Stack.start({
  idle: true,
  config: {
    deciders: {
      ours: { protocol: "local", file: "weights.json" },
      judge: { ...judge.entry("system-one"), timeoutMs: 200 },
    },
    plans: { auto, trained: { ...auto, decider: "ours" }, judged: { ...auto, decider: "judge" } },
    agents: { main: { plan: "auto", default: true }, trained: { plan: "trained" }, judged: { plan: "judged" } },
    bindings: [{ agentId: "trained", match: { channel: "api", peer: { kind: "dm", id: "bound" } } }],
    channels: channelsOf([{ account: "default", chat: telegram }], () => ({ allowFrom: ["*"], stream: false })),
  },
});
afterAll(async () => {
  await stack.stop();
  await Promise.all([judge.close(), telegram.close()]);
});

// This team's cheap model fails at what the untrained decider finds easy.
const examples = Array.from({ length: 40 }, (_, at) => [
  { prompt: `${EASY} in file ${at}`, weakOk: false, strongOk: true },
  { prompt: `Spell the number ${at}`, weakOk: true, strongOk: true },
]);
await writeFile(join(stack.dir, "weights.json"), trainDecider(examples.flat()).text);

// The router publishes the plans. It and the file of weights are gone before any other service starts.
await (await stack.serve("router")).kill();
await rm(join(stack.dir, "weights.json"));
const [runner] = await Promise.all([stack.serve("turn-runner"), stack.serve("ingress")]);

async function decisionOf(sessionId) {
  return (await stack.events(sessionId, "stageDecided"))[0].decision;
}

test("a chat message is answered", async () => {
  const user = telegram.user(1);
  const chat = telegram.direct(user);
  telegram.say({ user, chat, text: EASY });
  await telegram.until(() => telegram.sentTo(chat).length > 0);
  expect(telegram.sentTo(chat).map(({ text }) => text)).toEqual([`echo: ${EASY}`]);
});

test.each([
  ["unbound", { plan: "auto", decider: "local", group: "regular" }],
  ["bound", { plan: "trained", decider: "ours", group: "primary" }],
])("an API message that names no agent, in the session %s, is routed and decided", async (session, decision) => {
  const { sessionId, text } = await stack.say(EASY, { agent: "", session });
  expect(text).toBe(`echo: ${EASY}`);
  expect(await decisionOf(sessionId)).toMatchObject({ ...decision, fallbackCause: "" });
});

test("a turn on the local decider has two commits, like one on a fixed plan", async () => {
  // A replica's first decision loads the local decider, which takes a job.
  await stack.say(EASY);
  const { sessionId } = await stack.say(EASY);
  expect(await (await stack.bus()).log.since({ tenant: "default", sessionId }, 0)).toHaveLength(2);
});

test.each([
  ["auto", "small"],
  ["trained", "large"],
  ["judged", "small"],
])("a gateway request on the plan %s is answered by %s", async (model, answeredBy) => {
  const response = await fetch(`${stack.url}/v1/chat/completions`, {
    method: "POST",
    headers: { "x-api-key": KEYS.admin.secret },
    body: JSON.stringify({ model, messages: [{ role: "user", content: EASY }] }),
  });
  expect((await response.json()).choices[0].message.content).toBe(`echo: ${EASY}`);
  expect(stack.fake.requests.at(-1).model).toBe(answeredBy);
});

test("an external decider falls back to the local one, and the cause is recorded and counted", async () => {
  const { sessionId, text } = await stack.say(EASY, { agent: "judged" });
  expect(text).toBe(`echo: ${EASY}`);
  expect(await decisionOf(sessionId)).toMatchObject({
    decider: "local",
    group: "regular",
    fallbackCause: "unavailable: no router answered",
  });
  expect(judge.calls).toEqual([]);
  expect(await (await fetch(`${runner.url}/metrics`)).text()).toContain(
    'turnpike_decider_fallbacks_total{plan="judged"} 1',
  );
});
