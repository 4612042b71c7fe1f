import { Status } from "@turnpike/contracts/event";
import { textOf } from "@turnpike/contracts/parts";
import OpenAI from "openai";
import { afterAll, afterEach, beforeEach, expect, test } from "vitest";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

const stack = await Stack.start({
  idle: true,
  config: { agents: { main: { model: "fake/large", tools: { allow: ["clock"], timeoutMs: 300 } } } },
});
await stack.serve("ingress");
afterAll(() => stack.stop());

const never = new Promise(() => {});
let runners = [];
const startRunner = async (env) => runners[runners.push(await stack.serve("turn-runner", env)) - 1];
const texts = async (sessionId) =>
  (await stack.events(sessionId, "nodeAdded")).map(({ message }) => textOf(message.parts));
const inboxSize = async () => (await (await stack.bus()).nats.manager.streams.info("INBOX")).state.messages;

beforeEach(() => {
  stack.fake.requests.length = 0;
  stack.fake.script = ({ lastUserText }) => `echo: ${lastUserText}`;
});
afterEach(async () => {
  await expect.poll(inboxSize, { timeout: 30_000 }).toBe(0);
  await Promise.all(runners.map((runner) => runner.kill()));
  runners = [];
});

test("a paused runner that wakes writes nothing stale, and leaves the new holder's lease alone", async () => {
  const paused = await startRunner();
  const [stale, fresh] = [Promise.withResolvers(), Promise.withResolvers()];
  stack.fake.script = () =>
    stack.fake.requests.length === 1 ? { text: "stale", hold: stale.promise } : { text: "fresh", hold: fresh.promise };
  const updates = stack.sessions.chat({ agent: "main", text: "hi" })[Symbol.asyncIterator]();
  const { sessionId } = (await updates.next()).value.kind.value;
  const told = [];
  const until = async (kind) => {
    while (told.at(-1)?.$case !== kind) told.push((await updates.next()).value.kind);
  };
  await until("text");

  paused.signal("SIGSTOP");
  await startRunner();
  await until("discard");
  stale.resolve();
  paused.signal("SIGCONT");
  // It has woken and tried its commit by the time that it answers a probe and a later one.
  for (const _ of [1, 2]) await fetch(`${paused.url}/readyz`);
  expect(await inboxSize()).toBe(1);

  fresh.resolve();
  await until("outcome");
  expect(told.at(-1).value.text).toBe("fresh");
  expect(await texts(sessionId)).toEqual(["hi", "fresh"]);
  expect((await stack.events(sessionId, "modelCalled"))[0].attempts[0].outcome).toBe("lost");
});

test("a crash after the first byte ends an OpenAI stream in an error, and a repeat gets the answer", async () => {
  const doomed = await startRunner();
  stack.fake.script = () => (stack.fake.requests.length === 1 ? { text: "half", hold: never } : "whole");
  const openai = new OpenAI({
    baseURL: `${stack.url}/v1`,
    apiKey: KEYS.admin.secret,
    defaultHeaders: { "idempotency-key": "k" },
  });
  const request = { model: "agent/main", messages: [{ role: "user", content: "hi" }] };
  const read = async () => {
    for await (const _ of await openai.chat.completions.create({ ...request, stream: true })) {
      await Promise.all([doomed.kill(), startRunner()]);
    }
  };
  await expect(read()).rejects.toMatchObject({ code: "answer_restarted" });
  expect((await openai.chat.completions.create(request)).choices[0].message.content).toBe("whole");
});

test("messages accepted while no runner is up are answered in order by two", async () => {
  const sent = [];
  for (let index = 0; index < 20; index++)
    sent.push(await stack.sessions.send({ agent: "main", session: "backlog", text: `${index}` }));
  await Promise.all([startRunner(), startRunner()]);
  await outcomeOf(stack.sessions.watch(sent.at(-1)));
  expect(await texts(sent[0].sessionId)).toEqual(sent.flatMap((_, index) => [`${index}`, `echo: ${index}`]));
});

test("a stop through any replica cancels the model call, which still counts", async () => {
  await Promise.all([startRunner(), startRunner()]);
  stack.fake.script = () => ({ text: "endless", hold: never });
  for (let index = 0; index < 4; index++) {
    const accepted = await stack.sessions.send({ agent: "main", text: "go" });
    const request = await stack.fake.request(index);
    // Another session's message moves the stop to the other replica every second time.
    if (index % 2) await stack.say("/status");
    expect((await stack.sessions.stop(accepted)).text).toBe("Stopped.");
    await request.left;
    expect((await outcomeOf(stack.sessions.watch(accepted))).status).toBe(Status.STOPPED);
    await expect
      .poll(() => stack.events(accepted.sessionId, "modelCalled"), { timeout: 30_000 })
      .toMatchObject([{ attempts: [{ outcome: "aborted" }] }]);
  }
});

test("a turn that waits for a tool holds no item, and its deadline comes with no executor at all", async () => {
  await startRunner();
  stack.fake.script = ({ last }) => (last.role === "tool" ? last.text : { toolCalls: [{ name: "clock" }] });
  expect((await stack.say("time?")).text).toMatch(/did not answer in time/);
});

test("SIGTERM lets a running turn finish", async () => {
  const runner = await startRunner();
  const release = Promise.withResolvers();
  stack.fake.script = () => ({ text: "done", hold: release.promise });
  const outcome = stack.say("go");
  await stack.fake.request(0);
  runner.signal("SIGTERM");
  await expect.poll(async () => (await fetch(`${runner.url}/readyz`)).status).toBe(503);
  release.resolve();
  expect((await outcome).text).toBe("done");
  expect((await runner.finished).code).toBe(0);
});

test("a turn outlasts a restart of NATS", async () => {
  await startRunner();
  const release = Promise.withResolvers();
  stack.fake.script = () => ({ text: "done", hold: release.promise });
  const outcome = stack.say("go");
  await stack.fake.request(0);
  await stack.nats.halt();
  await expect(stack.sessions.send({ agent: "main", text: "lost?" })).rejects.toMatchObject({
    code: "nats_unavailable",
  });
  release.resolve();
  await stack.nats.resume();
  const { sessionId } = await outcome;
  expect(await texts(sessionId)).toEqual(["go", "done"]);
});

test("a cold replica continues a long session from its snapshot, with its keys", async () => {
  const first = await startRunner();
  for (let turn = 0; turn < 30; turn++) await stack.say(`${turn}`, { session: "long", idempotencyKey: `k${turn}` });
  await expect.poll(inboxSize, { timeout: 30_000 }).toBe(0);
  await first.kill();
  await startRunner();
  expect((await stack.say("3", { session: "long", idempotencyKey: "k3" })).text).toBe("echo: 3");
  await stack.say("more", { session: "long" });
  expect(stack.fake.requests.map(({ messages }) => messages.length).slice(-2)).toEqual([59, 61]);
});
