import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Stack } from "./src/stack.ts";

const auto = { mode: "difficulty", regular: ["fake/small"], primary: ["fake/large"] };
const agents = { main: { plan: "auto" } };
const stack = await Stack.start({ config: { plans: { auto }, agents }, idle: true });
afterAll(() => stack.stop());
const first = await stack.up();

const cli = async (...args) => {
  const { code, stdout, stderr } = await stack.cli(args);
  expect(code, stderr).toBe(0);
  return stdout.trimEnd();
};
const save = (name, rows) => writeFile(join(stack.dir, name), rows.map((row) => JSON.stringify(row)).join("\n"));

/** Made-up traffic, all of which the untrained default passes. The cheap model gets refunds wrong. */
const prompt = (subject, order) => `Check the ${subject} of order ${order}`;
const examples = Array.from({ length: 30 }, (_, at) => ({
  prompt: prompt(at % 2 ? "delivery" : "refund", 100 + at),
  weak_ok: at % 2 === 1,
  strong_ok: true,
}));
const unseen = [{ prompt: prompt("delivery", 999) }, { prompt: prompt("refund", 999) }];
await save("unseen.jsonl", unseen);

async function passes(...options) {
  const lines = (await cli("decider", "score", "unseen.jsonl", ...options)).split("\n");
  return lines.map((line) => Number(line) >= 0.8);
}

test("a model trained from a file changes the scores", async () => {
  await save("outcomes.jsonl", examples);
  const report = JSON.parse(await cli("decider", "train", "outcomes.jsonl", "--out", "file.json", "--json"));
  expect(report).toMatchObject({ model: "file.json", examples: 30, heldOut: { trained: { auc: 1 } } });
  expect(await passes()).toStrictEqual([true, true]);
  expect(await passes("--model", "file.json")).toStrictEqual([true, false]);
});

test("a model trained from a plan's evidence, once published, routes by what was learnt", async () => {
  const ask = async (text) => {
    const { sessionId } = await stack.say(text);
    return { sessionId, model: stack.fake.requests.at(-1).model };
  };
  for (const { prompt, weak_ok } of examples) {
    const { sessionId } = await ask(prompt);
    await stack.sessions.giveFeedback({ sessionId, feedback: { score: Number(weak_ok) } });
  }
  await ask("Design a distributed ledger");
  const report = JSON.parse(await cli("decider", "train", "--plan", "auto", "--out", "plan.json", "--json"));
  expect(report).toMatchObject({ examples: 30, rated: 30 });

  const deciders = { ours: { protocol: "local", file: "plan.json" } };
  await stack.configure({ deciders, plans: { auto: { ...auto, decider: "ours" } }, agents });
  await first.kill();
  await stack.up();
  await cli("plan", "publish", "auto");
  expect((await ask(unseen[0].prompt)).model).toBe("small");
  expect((await ask(unseen[1].prompt)).model).toBe("large");

  const newer = await stack.cli(["decider", "train", "--plan", "auto", "--from-version", "2", "--out", "new.json"]);
  expect(newer.stderr).toContain("Too few examples");
});

test.each([
  [["--out", "m.json"], "Give a file of examples, or --plan"],
  [["--plan", "atuo", "--out", "m.json"], '"atuo"'],
  [["unseen.jsonl", "--plan", "auto", "--out", "m.json"], "not both"],
  [["unseen.jsonl", "--out", "./unseen.jsonl"], "would overwrite"],
  [["unseen.jsonl", "--out", "m.json"], 'unseen.jsonl, line 1: "weak_ok" is missing'],
])("train %j is refused", async (args, why) => {
  expect(await stack.cli(["decider", "train", ...args])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(why),
  });
});
