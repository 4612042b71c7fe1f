import { afterAll, expect, test } from "vitest";
import { Stack } from "./src/stack.ts";
import { obeyingScript, startWorld, use } from "./src/tool-use.ts";

const world = await startWorld();
const stack = await Stack.start({
  fake: { script: obeyingScript, record: false },
  config: {
    mcpServers: { world: { ...world.entry, connectTimeoutMs: 50_000 } },
    agents: { main: { model: "fake/large", tools: { allow: ["world__*"] } } },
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

test("a read-only tool that has been quick skips the queue, and its result shares the call's commit", async () => {
  let queued = 0;
  while (await isQueued("look", `look-${queued}`)) queued++;
  expect(queued).toBeGreaterThanOrEqual(16);
  const [{ id }] = (await stack.sessions.list({})).sessions;
  expect(await bus.log.since({ tenant: "default", sessionId: id }, 0)).toHaveLength(3);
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
