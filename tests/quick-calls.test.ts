import { ToolJob } from "@turnpike/contracts/work";
import { afterAll, expect, test } from "vitest";
import { QUICK_CALL } from "../packages/tools/src/index.ts";
import { Stack } from "./src/stack.ts";
import { obeyingScript, startWorld, use } from "./src/tool-use.ts";

const world = await startWorld();
const stack = await Stack.start({
  fake: { script: obeyingScript, record: false },
  config: {
    mcpServers: { world: { ...world.entry, connectTimeoutMs: 50_000 } },
    agents: { main: { model: "fake/large", tools: { allow: ["world__*", "clock"] } } },
  },
});
const bus = await stack.bus();
afterAll(async () => {
  await stack.stop();
  world.close();
});

const jobsEverQueued = async () => (await bus.tools.depth()).lastSequence;

/** Whether the call went through TOOLS. */
async function isQueued(tool, id) {
  const before = await jobsEverQueued();
  expect((await use(stack, [[`world__${tool}`, { id }]])).texts).toEqual([`did ${id}`]);
  return (await jobsEverQueued()) > before;
}

test("a local tool that has been quick skips the queue, and its result shares the call's commit", async () => {
  for (let queued = 0; ; queued++) {
    const before = await jobsEverQueued();
    const { sessionId } = await use(stack, [["clock"]]);
    if ((await jobsEverQueued()) > before) continue;
    expect(queued).toBeGreaterThanOrEqual(16);
    expect(await bus.log.since({ tenant: "default", sessionId }, 0)).toHaveLength(3);
    return;
  }
});

test("an MCP tool that has been quick skips the queue, but its call is committed before its result", async () => {
  let queued = 0;
  while (await isQueued("look", `look-${queued}`)) queued++;
  expect(queued).toBeGreaterThanOrEqual(16);
  const [{ id }] = (await stack.sessions.list({})).sessions;
  expect(await bus.log.since({ tenant: "default", sessionId: id }, 0)).toHaveLength(4);
});

test("tool-executor refuses a direct call of an MCP tool that is not in the log", async () => {
  while (await isQueued("look", "warm"));
  const call = { id: "call", name: "world__look", arguments: '{"id":"unlogged"}' };
  const job = ToolJob.create({ agent: "main", epoch: 1, call, deadlineMs: Date.now() + 60_000 });
  const { result } = await bus.rpc.call(QUICK_CALL, { tenant: "default", sessionId: "unlogged", job });
  expect(result).toBeUndefined();
  expect(world.calls).not.toContain("unlogged");
});

test("a quick tool that overruns is cancelled, called again through the queue, and stays there", async () => {
  // On a busy machine the tool may lose its standing just before the slow call.
  for (let round = 0; world.cancelled.length === 0; round++) {
    while (await isQueued("look", "warm"));
    const [id, before] = [`slow-${round}`, await jobsEverQueued()];
    const turn = use(stack, [["world__look", { id }]]);
    await expect.poll(jobsEverQueued, { timeout: 30_000 }).toBe(before + 1);
    const count = (calls) => calls.filter((call) => call === id).length;
    const releasing = setInterval(() => count(world.calls) > count(world.cancelled) && world.release(), 50);
    expect((await turn.finally(() => clearInterval(releasing))).texts).toEqual(["did it slowly"]);
  }
  expect(await isQueued("look", "after")).toBe(true);
});

test.each(["charge", "set"])("the tool %s, which changes something, always goes through the queue", async (tool) => {
  for (let call = 0; call < 20; call++) expect(await isQueued(tool, `${tool}-${call}`)).toBe(true);
});
