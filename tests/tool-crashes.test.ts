import { Status } from "@turnpike/contracts/event";
import { ToolJob } from "@turnpike/contracts/work";
import { afterAll, afterEach, expect, test } from "vitest";
import { outcomeOf, Stack } from "./src/stack.ts";
import { obeyingScript, startWorld, storedResults } from "./src/tool-use.ts";

const world = await startWorld();
const stack = await Stack.start({
  idle: true,
  fake: { script: obeyingScript, record: false },
  config: {
    mcpServers: { world: { ...world.entry, repeatable: ["retry"], connectTimeoutMs: 50_000 } },
    agents: {
      main: { model: "fake/large", tools: { allow: ["world__*"] } },
      other: { model: "fake/large", tools: { allow: ["world__look"] } },
      plain: { model: "fake/large", tools: { allow: ["read_file"] } },
    },
  },
});
const [, firstRunner] = await Promise.all([stack.serve("ingress"), stack.serve("turn-runner")]);
const bus = await stack.bus();
let runner = firstRunner;
let executors = [];

const startExecutor = async (env) => executors[executors.push(await stack.serve("tool-executor", env)) - 1];
const send = (tool, id) => stack.sessions.send({ agent: "main", text: JSON.stringify([[`world__${tool}`, { id }]]) });
const ending = (accepted) => outcomeOf(stack.sessions.watch(accepted));
const queued = async () => (await bus.nats.manager.streams.info("TOOLS")).state.messages;
const untilQueued = (count) => expect.poll(queued, { timeout: 30_000 }).toBe(count);
const ids = Array.from({ length: 32 }, (_, index) => `slow-${index}`).sort();

afterEach(async () => {
  await untilQueued(0);
  await Promise.all(executors.map((executor) => executor.kill()));
  executors = [];
  world.calls.length = 0;
});
afterAll(async () => {
  await stack.stop();
  world.close();
});

test("before any tool-executor is up, built-in tools are offered, and a stop does not wait for a catalog", async () => {
  expect((await stack.say("hi", { agent: "plain" })).text).toBe("echo: hi");
  const waiting = await stack.sessions.send({ agent: "main", session: "early", text: "hi" });
  expect((await stack.say("/stop", { session: "early" })).text).toBe("Stopped.");
  expect((await ending(waiting)).status).toBe(Status.STOPPED);

  const early = await send("charge", "early");
  await startExecutor();
  expect((await ending(early)).text).toBe("did early");
});

test("with kill -9 of tool-executor under 32 calls with side effects, none runs twice and every turn ends", async () => {
  const victim = await startExecutor();
  const sent = await Promise.all(ids.map((id) => send("charge", id)));
  await world.until(() => world.calls.length === ids.length);
  await victim.kill();
  await startExecutor();
  for (const outcome of await Promise.all(sent.map(ending))) {
    expect(outcome).toMatchObject({ status: Status.COMPLETED, text: expect.stringContaining("outcome is unknown") });
  }
  await untilQueued(0);
  expect(world.calls.toSorted()).toEqual(ids);
});

test("with kill -9 of turn-runner under 32 calls with side effects, each runs once and is answered", async () => {
  await startExecutor();
  const sent = await Promise.all(ids.map((id) => send("charge", id)));
  await world.until(() => world.calls.length === ids.length);
  await runner.kill();
  world.release();
  runner = await stack.serve("turn-runner");
  for (const outcome of await Promise.all(sent.map(ending))) {
    expect(outcome).toMatchObject({ status: Status.COMPLETED, text: "did it slowly" });
  }
  await untilQueued(0);
  expect(world.calls.toSorted()).toEqual(ids);
});

test("a tool runs again when its annotations or the config make it repeatable", async () => {
  const victim = await startExecutor();
  const sent = await Promise.all(["look", "set", "retry"].map((tool) => send(tool, `slow-${tool}`)));
  await world.until(() => world.calls.length === 3);
  await victim.kill();
  await startExecutor();
  await world.until(() => world.calls.length === 6);
  world.release();
  for (const { text } of await Promise.all(sent.map(ending))) expect(text).toBe("did it slowly");
});

test("an executor that was paused does not start a call that another has reported as unknown", async () => {
  const paused = await startExecutor({ TURNPIKE_FAULT: "tool-executor.before-run:SIGSTOP:1" });
  const starts = await bus.keyValue("TOOL_STARTS", 0);
  const recorded = async () => (await starts.status()).values;
  const before = await recorded();
  const accepted = await send("charge", "paused");
  await expect.poll(recorded, { timeout: 30_000 }).toBe(before + 1);
  const other = await startExecutor();
  expect((await ending(accepted)).text).toContain("outcome is unknown");

  await untilQueued(0);
  await other.kill();
  // A second signal is for a process that had not quite stopped at the first.
  const waking = setInterval(() => paused.signal("SIGCONT"), 50);
  expect((await ending(await send("charge", "later"))).text).toBe("did later");
  clearInterval(waking);
  expect(world.calls).toEqual(["later"]);
});

test("a job that is queued twice runs once, and its second item does not speak for the first", async () => {
  const accepted = await send("charge", "slow-twice");
  const address = { tenant: "default", sessionId: accepted.sessionId };
  await untilQueued(1);
  const job = await (await bus.tools.peek(address, 0)).read();
  const first = await startExecutor();
  await world.until(() => world.calls.length === 1);
  // While it drains, it keeps its call and takes no more.
  first.signal("SIGTERM");
  await startExecutor();
  await bus.tools.push(address, job);
  await untilQueued(1);
  world.release();
  expect((await ending(accepted)).text).toBe("did it slowly");
  expect(world.calls).toEqual(["slow-twice"]);
});

test("a call that was stopped in the queue never runs", async () => {
  const accepted = await send("charge", "stopped");
  await untilQueued(1);
  await stack.sessions.stop(accepted);
  await startExecutor();
  await untilQueued(0);
  expect(world.calls).toEqual([]);
});

test("tool-executor refuses a tool that the job's agent is not allowed", async () => {
  const accepted = await send("charge", "forbidden");
  const address = { tenant: "default", sessionId: accepted.sessionId };
  await untilQueued(1);
  const item = await bus.tools.peek(address, 0);
  const job = await item.read();
  await bus.nats.manager.streams.deleteMessage("TOOLS", item.sequence);
  await bus.tools.push(address, ToolJob.create({ ...job, agent: "other" }));
  await startExecutor();
  await ending(accepted);
  expect(await storedResults(stack, accepted.sessionId)).toMatchObject([
    { isError: true, text: 'This agent has no tool named "world__charge".' },
  ]);
  expect(world.calls).toEqual([]);
});
