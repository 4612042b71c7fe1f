import { Role } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { FakeSlack, FakeTelegram } from "@turnpike/testkit/fake-chat";
import { afterAll, beforeEach, expect, test } from "vitest";
import { codeOf } from "./src/code-of.ts";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

const LONG_TIMEOUT = { timeout: 30_000 };
/** Every model call costs a dollar. */
const USAGE = { output: 1 };
const price = { input: 0, output: 1_000_000 };
const TENANTS = {
  chatty: { requestsPerMinute: 1 },
  spent: { budget: { usd: 1 } },
  looping: { budget: { usd: 3 } },
  delegating: { requestsPerMinute: 1 },
  working: { budget: { usd: 2 } },
  summarising: { budget: { usd: 3 } },
};
const telegram = await new FakeTelegram("/channels/telegram/default").start();
const slack = await new FakeSlack("/channels/slack/default").start();
const stack = await Stack.start({
  config: (fake) => ({
    keys: {
      ...KEYS,
      ...Object.fromEntries(
        Object.keys(TENANTS).map((name) => [name, { secret: name, tenant: name, sessions: "tenant" }]),
      ),
    },
    tenants: TENANTS,
    providers: { fake: { ...fake.entry(), models: { large: { price } } } },
    agents: {
      main: { model: "fake/large", default: true, tools: { allow: ["clock"] }, workers: ["helper"] },
      brief: { model: "fake/large", compaction: { preserveRecent: 1 } },
    },
    workers: { helper: { agent: "main" } },
    channels: {
      telegram: { ...telegram.entry(), tenant: "chatty", allowFrom: ["*"], groups: { "*": {} } },
      slack: { ...slack.entry(), tenant: "spent", groups: { "*": { requireMention: false } } },
    },
  }),
});
afterAll(async () => {
  await stack.stop();
  await Promise.all([telegram.close(), slack.close()]);
  expect([...telegram.violations, ...slack.violations]).toEqual([]);
});
const urls = [stack.url, (await stack.serve("ingress")).url];
await stack.serve("turn-runner");

const answering = (script) => {
  stack.fake.script = async (request) => ({ usage: USAGE, ...(await script(request)) });
};
const say = (tenant, text, more = {}) =>
  outcomeOf(stack.client(SessionServiceDefinition, tenant).chat({ agent: "main", text, ...more }));
const spentBy = async (tenant) => (await stack.client(TenantServiceDefinition, tenant).getBudget({})).spent.usd;
const heard = (platform, chat, part) =>
  platform.until(() => platform.sentTo(chat).find(({ text }) => text.includes(part)));

beforeEach(() => {
  stack.fake.requests.length = 0;
  answering(() => ({ text: "done" }));
});

test("a chat's rate limit holds across replicas, spares chatter, and is told even right after a reply", async () => {
  const [user, chat] = [telegram.user(1), telegram.direct(telegram.user(1))];
  const group = telegram.group(1);
  telegram.ingressUrls = [urls[0]];
  telegram.say({ user, chat: group, text: "chatter" });
  telegram.say({ user, chat: group, text: "/stop" });
  await heard(telegram, group, "Nothing is running.");
  telegram.say({ user, chat, text: "first" });
  await heard(telegram, chat, "done");

  telegram.ingressUrls = [urls[1]];
  const faults = ["429"];
  telegram.fault = () => faults.shift();
  telegram.say({ user, chat, text: "second" });
  await heard(telegram, chat, "may make 1 requests a minute. Try again in");
  expect(stack.fake.requests.map(({ lastUserText }) => lastUserText)).toEqual(["first"]);
});

test("a chat is told of a spent budget, both for a message that was waiting and for a new one", async () => {
  const gate = Promise.withResolvers();
  answering(() => gate.promise);
  const [chat, other] = [slack.group(1), slack.group(2)];
  slack.ingressUrls = [urls[0]];
  slack.say({ user: slack.user(1), chat, text: "first" });
  await expect.poll(() => stack.fake.requests.length, LONG_TIMEOUT).toBe(1);
  slack.say({ user: slack.user(2), chat, text: "second" });
  const [{ id }] = (await stack.client(SessionServiceDefinition, "spent").list({})).sessions;
  await expect.poll(() => stack.events(id, "messageAdmitted", "spent"), LONG_TIMEOUT).toHaveLength(2);
  gate.resolve({ text: "done" });
  await heard(slack, chat, "has spent its budget");
  expect(slack.sentTo(chat)[0].text).toBe("done");

  slack.ingressUrls = [urls[1]];
  slack.say({ user: slack.user(3), chat: other, text: "no mention is needed here" });
  await heard(slack, other, "has spent its budget");
  expect(stack.fake.requests).toHaveLength(1);
});

test("a tool loop ends at the call that spends the budget", async () => {
  answering(() => ({ toolCalls: [{ name: "clock" }] }));
  expect((await say("looping", "go")).failure.code).toBe("budget_spent");
  expect([stack.fake.requests.length, await spentBy("looping")]).toEqual([3, 3]);
});

test("a task that a model submits counts as a request, and the model is told of the refusal", async () => {
  const submit = { name: "task_submit", arguments: { worker: "helper", text: "work" } };
  answering(({ last }) => (last.role === "tool" ? { text: last.text } : { toolCalls: [submit] }));
  expect((await say("delegating", "go")).text).toContain("may make 1 requests a minute");
  const tasks = stack.client(TaskServiceDefinition, "delegating", urls[0]);
  expect(await codeOf(tasks.submit({ worker: "helper", text: "work" }))).toBe("rate_limited");
  expect((await tasks.list({})).tasks).toEqual([]);
});

test("a task spends its tenant's budget and ends with it, and a repeat of its submission still finds it", async () => {
  answering(() => ({ toolCalls: [{ name: "clock" }] }));
  const [here, there] = urls.map((url) => stack.client(TaskServiceDefinition, "working", url));
  const request = { worker: "helper", text: "work", idempotencyKey: "once" };
  const { id } = await here.submit(request);
  expect((await here.wait({ id })).failure.code).toBe("budget_spent");
  expect(stack.fake.requests).toHaveLength(2);
  expect(await codeOf(there.submit({ worker: "helper", text: "more" }))).toBe("budget_spent");
  expect(await codeOf(there.continue({ id, turn: 1, text: "more" }))).toBe("budget_spent");
  expect((await there.submit(request)).id).toBe(id);
});

test("summaries spend the budget, and a long history is not summarised past it", async () => {
  const message = (index) => ({
    role: index % 2 ? Role.ASSISTANT : Role.USER,
    parts: [textPart("word ".repeat(8000))],
  });
  const nodes = Array.from({ length: 100 }, (_, at) => ({
    id: `m${at}`,
    parentId: at ? `m${at - 1}` : "",
    turn: 1 + (at >> 1),
    message: message(at),
  }));
  const sessions = stack.client(SessionServiceDefinition, "summarising");
  const { sessionId } = await sessions.import({ agent: "brief", session: "long", tree: { nodes, leafId: "m99" } });
  await say("summarising", "go", { sessionId });
  const lastEnding = async () => (await stack.events(sessionId, "summaryEnded", "summarising")).at(-1)?.failure?.code;
  await expect.poll(lastEnding, LONG_TIMEOUT).toBe("budget_spent");
  await expect.poll(() => spentBy("summarising"), LONG_TIMEOUT).toBe(stack.fake.requests.length);
  // The history needs ten calls.
  expect(stack.fake.requests).toHaveLength(3);
});
