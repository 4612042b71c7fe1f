import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { RouteServiceDefinition } from "@turnpike/contracts/route";
import { afterAll, expect, test } from "vitest";
import { KEYS, Stack } from "./src/stack.ts";

const auto = { mode: "difficulty", regular: ["fake/small"], primary: ["fake/large"] };
const stack = await Stack.start({
  idle: true,
  config: {
    plans: { auto, live: { ...auto, stuckAfter: 2 }, steady: { mode: "fixed", candidates: ["fake/small"] } },
    agents: {
      main: { plan: "live", default: true },
      steady: { plan: "steady", channels: ["telegram"], scope: "dm" },
    },
    bindings: [
      { agentId: "steady", match: { channel: "api", peer: { kind: "dm", id: "ops" } } },
      { agentId: "steady", match: { channel: "slack", peer: { kind: "channel", id: "C042" } } },
    ],
    identities: { alice: ["telegram:1001", "slack:U0ALICE"] },
  },
});
// The process that is asked to publish is not the one that decides or runs turns.
await Promise.all([
  stack.serve("router"),
  stack.serve("turn-runner"),
  stack.serve("tool-executor"),
  stack.serve("ingress"),
]);
afterAll(() => stack.stop());

const plans = (key = KEYS.admin) => stack.client(PlanServiceDefinition, key.secret);
const EASY = "Translate 'good morning' into French.";

async function run(...args) {
  const { code, stdout, stderr } = await stack.cli(args);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout.trimEnd();
}

async function publish(name, settings) {
  const { revision } = await plans().saveDraft({ name, settings });
  return plans().publish({ name, revision });
}

test("cases 12 and 33: a publish reaches the other processes, and a running turn keeps its version", async () => {
  const held = Promise.withResolvers();
  const failing = { toolCalls: [{ name: "missing" }] };
  const replies = [{ ...failing, hold: held.promise }, failing];
  stack.fake.script = () => replies.shift() ?? "Done.";
  const running = stack.say(EASY, { session: "long" });
  await stack.fake.request(0);

  await publish("live", { ...auto, regular: ["fake/large"], primary: ["fake/small"] });
  await publish("steady", { mode: "fixed", candidates: ["fake/large"] });
  const versionOf = async (agent) =>
    (await stack.events((await stack.say(EASY, { agent })).sessionId, "stageDecided"))[0].decision.version;
  replies.length = 0;
  for (const agent of ["main", "steady"]) await expect.poll(() => versionOf(agent), { timeout: 30_000 }).toBe(2);

  replies.push(failing);
  held.resolve();
  const { sessionId } = await running;
  await stack.say(`That is wrong. ${EASY}`, { session: "long" });
  const stages = await stack.events(sessionId, "stageDecided");
  expect(
    stages.map(({ turn, decision }) => [turn, decision.version, decision.reason, decision.candidates[0].model]),
  ).toEqual([
    [1, 1, "simple_task", "small"],
    [1, 1, "low_competence", "large"],
    [2, 2, "simple_task", "large"],
  ]);
});

test("the CLI drafts, compares, publishes and rolls back", async () => {
  const change = "- threshold: 0.8\n+ threshold: 0.65";
  expect(await run("plan", "draft", "auto", "--threshold", "trusted")).toContain(change);
  const { revision } = JSON.parse(await run("plan", "diff", "auto", "--json"));
  expect(await stack.cli(["plan", "publish", "auto", "--revision", "older"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("has changed in the meantime"),
  });
  expect(await run("plan", "publish", "auto", "--revision", revision)).toBe(
    `Published version 2 of plan "auto".\n${change}`,
  );
  expect(await run("plan", "list")).toMatch(/^auto +2 +difficulty +local +stale \(file\)$/m);
  expect((await stack.cli(["plan", "rollback"])).stderr).toContain("Name a plan: auto, live, steady.");
  expect(await run("plan", "rollback", "auto")).toContain('version 3 of plan "auto", a copy of version 1');
  expect(await run("plan", "diff", "auto", "--from", "1", "--to", "2")).toBe(change);
  expect(await run("plan", "history", "auto")).toMatch(/^3 +\S+Z +admin +version 1$/m);
  expect(JSON.parse(await run("plan", "show", "auto", "--version", "2")).threshold).toBe("trusted");
});

test("a plan can be made from a file, and retired", async () => {
  await writeFile(join(stack.dir, "free.json5"), '\uFEFF{ mode: "free-first",\r\n free: ["fake/small"] }');
  expect(await run("plan", "draft", "free", "--file", "free.json5")).toContain("+ free: fake/small");
  expect(JSON.parse(await run("plan", "publish", "free", "--json"))).toMatchObject({ version: 1, published: true });
  await run("plan", "retire", "free");
  expect((await plans().list({})).plans.map(({ name }) => name)).toEqual(["auto", "live", "steady"]);
});

test("an edit of the config file is published without a restart, and config check names a dead binding", async () => {
  const { config } = stack;
  const bindings = [...config.bindings, config.bindings[0]];
  await stack.configure({ ...config, plans: { ...config.plans, auto: { ...auto, floor: 0.4 } }, bindings });
  expect(await run("plan", "publish", "auto")).toContain("+ floor: 0.4");
  expect(await stack.cli(["config", "check", stack.configFile])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("bindings[2] can never match: bindings[0] comes first"),
  });
});

test("only the operator changes plans, and other tenants see only what is active", async () => {
  for (const method of ["saveDraft", "discardDraft", "publish", "rollback", "retire"]) {
    for (const key of [KEYS.viewer, KEYS.other]) {
      await expect(plans(key)[method]({ name: "auto" })).rejects.toMatchObject({ kind: "forbidden" });
    }
  }
  await plans().saveDraft({ name: "hidden", settings: auto });
  expect((await plans(KEYS.viewer).get({ name: "hidden" })).draft.source).toBe("api");
  const other = plans(KEYS.other);
  await expect(other.get({ name: "hidden" })).rejects.toMatchObject({ kind: "not_found" });
  for (const method of ["diff", "listVersions"])
    await expect(other[method]({ name: "auto" })).rejects.toMatchObject({ kind: "forbidden" });
  expect(JSON.stringify(await other.list({}))).not.toMatch(/hidden|admin|"draft"/);
  expect((await other.get({ name: "auto" })).active.plan.mode).toBe("difficulty");
});

test("route explain names the agent and the session that a message then reaches", async () => {
  const explained = JSON.parse(await run("route", "explain", "--peer", "ops", "--json"));
  expect(explained).toMatchObject({ agent: "steady", tier: "peer" });
  expect((await stack.say("hi", { agent: "", session: "ops" })).sessionId).toBe(explained.sessionId);

  const missed = await run(
    "route",
    "explain",
    "--channel",
    "slack",
    "--kind",
    "channel",
    "--peer",
    "C042",
    "--account",
    "work",
  );
  expect(missed).toMatch(
    /^Agent +main\n.*is the default.*\n.*\nPassed over +bindings\[1\] \(steady\) needs the default account/,
  );
});

test("another tenant's route has its own session, and shows nobody's chats", async () => {
  const request = { tenant: "default", conversation: { channel: "slack", peerId: "U0ALICE" } };
  const [own, other] = await Promise.all(
    [KEYS.admin, KEYS.other].map(({ secret }) => stack.client(RouteServiceDefinition, secret).explain(request)),
  );
  expect(own).toMatchObject({ identity: "alice", passedOver: [expect.stringContaining("C042")] });
  expect(other).toMatchObject({ identity: "", passedOver: [] });
  expect(other.sessionId).not.toBe(own.sessionId);
});
