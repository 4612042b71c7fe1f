// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how the config file names a variable.
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { AgentServiceDefinition } from "@turnpike/contracts/agent_service";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { EvalServiceDefinition } from "@turnpike/contracts/eval_service";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { QueueMode } from "@turnpike/contracts/inbound";
import { PairServiceDefinition } from "@turnpike/contracts/pair_service";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { ProofServiceDefinition } from "@turnpike/contracts/proof_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { Sample } from "@turnpike/contracts/shadow";
import { appendSample } from "@turnpike/event-store";
import { judgeAsModel } from "@turnpike/testkit/fake-judge";
import { afterAll, describe, expect, test, vi } from "vitest";
import { chromiumPath, launchBrowser } from "./src/browser.ts";
import { openConsole } from "./src/console-page.ts";
import { SOON, shadowedPlan } from "./src/shadows.ts";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";
import { startWorld } from "./src/tool-use.ts";

const SECRET = "sk-the-operators-secret";
const [ACME, SHOP, OTHER, ADMIN] = ["acme-key", "shop-key", KEYS.other.secret, KEYS.admin.secret];
const [world, browser] = await Promise.all([startWorld(), chromiumPath && launchBrowser()]);
/** What the hooks have been asked. They let everything pass. */
const hooked = [];
const hookServer = createServer(async (request, response) => {
  hooked.push({ hook: request.url, ...(await json(request)) });
  response.writeHead(204).end();
});
await once(hookServer.listen(0, "127.0.0.1"), "listening");
const hookUrl = `http://127.0.0.1:${hookServer.address().port}`;
// The model makes the call that a message names. Otherwise it says who it is, and what it was told and given.
const script = (request) => {
  const { model, messages, last, tools } = request;
  if (model === "judge") return judgeAsModel(request, () => "tie");
  const [, name, input = "{}"] = (last.role === "user" && /call (\w+)(?: (\{.*\}))?/.exec(last.text)) || [];
  if (name) return { toolCalls: [{ name, arguments: JSON.parse(input) }] };
  const system = messages.find(({ role }) => role === "system")?.text.split("\n\n")[0];
  return JSON.stringify({ model, system, tools, result: last.role === "tool" ? last.text : undefined });
};
const stack = await Stack.start({ idle: true, fake: { script, models: { small: {}, large: {}, judge: {} } } });
afterAll(async () => {
  await Promise.all([stack.stop(), browser?.close()]);
  hookServer.close();
  world.close();
});

const WIDE = { providers: ["fake"], mcpServers: ["world"], maxAgents: 4 };
const MAIN = {
  model: "fake/large",
  prompt: "First. ${SECRET}",
  persona: ["persona.md"],
  skills: ["skill"],
  tools: { allow: ["clock"], ask: ["load_skill"] },
};
const configure = ({ allowance = WIDE, agents = {}, plans = {} } = {}) =>
  stack.configure({
    keys: {
      ...KEYS,
      acme: { secret: ACME, tenant: "acme", role: "admin" },
      shop: { secret: SHOP, tenant: "shop", role: "admin" },
    },
    tenants: { acme: { allowance }, shop: { allowance: WIDE }, other: { allowance: { providers: ["fake/large"] } } },
    hooks: {
      guard: { url: `${hookUrl}/guard`, on: ["beforeModel", "beforeTool", "approval", "afterTool"], agents: ["main"] },
      exempt: { url: `${hookUrl}/exempt`, on: ["beforeModel", "beforeTool"], tenantAgents: false },
    },
    mcpServers: { world: { ...world.entry, connectTimeoutMs: 50_000 } },
    plans: { shared: { mode: "fixed", candidates: ["fake/large"] }, ...plans },
    agents: { main: MAIN, ...agents },
  });
const writeSkill = (body) =>
  writeFile(join(stack.dir, "skill/SKILL.md"), `---\nname: tea\ndescription: Tea.\n---\n${body}`);
await mkdir(join(stack.dir, "skill"));
await Promise.all([writeFile(join(stack.dir, "persona.md"), `Be kind. ${SECRET}`), writeSkill("Boil."), configure()]);
await stack.up({ SECRET });

const agents = (key = ACME) => stack.client(AgentServiceDefinition, key);
const plans = (key = ACME) => stack.client(PlanServiceDefinition, key);
const sessions = (key = ACME) => stack.client(SessionServiceDefinition, key);
const chat = (agent, text, { key = ACME, ...more } = {}) => outcomeOf(sessions(key).chat({ agent, text, ...more }));
async function answer(...message) {
  const { text, failure } = await chat(...message);
  return failure ?? JSON.parse(text);
}
async function publish(service, name, settings) {
  await service.saveDraft({ name, settings });
  return service.publish({ name });
}
const post = (key, path, body) =>
  fetch(stack.url + path, {
    method: "POST",
    headers: { "x-api-key": key, "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify(body),
  });
const complete = (key, model) =>
  post(key, "/v1/chat/completions", { model, messages: [{ role: "user", content: "hi" }] });
const refsOf = async (sessionId, tenant) =>
  (await stack.events(sessionId, "turnStarted", tenant)).map(({ agentRef }) => agentRef);

/** Starts a turn that waits for approval, and queues a second. The function that it returns lets both finish. */
async function holdTurn(agent, call, key) {
  const approvals = stack.client(ApprovalServiceDefinition, key);
  const first = await sessions(key).send({ agent, text: call });
  const { sessionId } = first;
  const { id } = await vi.waitUntil(async () => (await approvals.list({ sessionId })).approvals[0], SOON);
  const second = await sessions(key).send({ sessionId, text: "and then", mode: QueueMode.FOLLOWUP });
  return async () => {
    await approvals.answer({ id, approved: true });
    const outcomes = [await outcomeOf(sessions(key).watch(first)), await outcomeOf(sessions(key).watch(second))];
    return { sessionId, answers: outcomes.map(({ text }) => JSON.parse(text)) };
  };
}

describe("a tenant's own agent", () => {
  test("is drafted, tried, compared, published and rolled back with the CLI", async () => {
    const cli = async (...args) => {
      const { stdout, stderr } = await stack.cli(args, { env: { TURNPIKE_KEY: ACME } });
      return stdout + stderr;
    };
    await publish(agents(), "support", { plan: "shared", prompt: "One.\nThe end." });
    await writeFile(join(stack.dir, "support.json5"), '\ufeff{ plan: "shared", prompt: "Two.\\nThe end." }\r\n');
    await agents().saveDraft({ name: "support", settings: {} });
    expect(await cli("agent", "draft", "support", "--file", "support.json5", "--replace")).toMatch(
      /^support: from version 1 to the saved draft \(revision \w+\)\n {2}prompt, from line 1:\n- {3}One.\n\+ {3}Two.\n$/,
    );
    const tried = await chat("support", "hi", { draft: true, session: "s" });
    const live = await chat("support", "hi", { session: "s" });
    expect([tried, live].map(({ text }) => JSON.parse(text).system)).toEqual(["Two.\nThe end.", "One.\nThe end."]);
    expect([...(await refsOf(tried.sessionId, "acme")), ...(await refsOf(live.sessionId, "acme"))]).toEqual([
      { version: 0, draft: expect.stringMatching(/^\w{16}$/), own: true },
      { version: 1, draft: "", own: true },
    ]);

    expect(await cli("agent", "publish", "support")).toContain('Published version 2 of agent "support".');
    expect(await cli("agent", "rollback", "support")).toContain('version 3 of agent "support", a copy of version 1');
    expect(await answer("support", "hi")).toMatchObject({ system: "One.\nThe end." });
    expect(JSON.parse(await cli("agent", "list", "--json"))).toEqual([
      { name: "main", version: 1, source: "file", plan: null, draft: "none" },
      { name: "support", version: 3, source: "api", plan: "shared", draft: "none" },
    ]);
  });

  test("has a name of its tenant's, on HTTP and MCP too, and its text names no variable", async () => {
    await publish(agents(OTHER), "support", { model: "fake/large", prompt: "Other. ${SECRET}" });
    const systemFor = async (key) =>
      JSON.parse((await (await complete(key, "agent/support")).json()).choices[0].message.content).system;
    expect([await systemFor(ACME), await systemFor(OTHER)]).toEqual(["One.\nThe end.", "Other. ${SECRET}"]);
    expect((await complete(ADMIN, "agent/support")).status).toBe(404);
    expect((await complete(OTHER, "agent/acme:support")).status).toBe(404);
    const params = { name: "ask_support", arguments: { text: "hi" } };
    expect(await (await post(OTHER, "/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params })).text()).toContain(
      "Other.",
    );
  });

  test("keeps its version to the end of a turn, and the next turn has the new one", async () => {
    const settings = { plan: "shared", tools: { allow: ["clock"], ask: ["clock"] } };
    await publish(agents(), "held", { ...settings, prompt: "Old." });
    const finish = await holdTurn("held", "call clock", ACME);
    // By the fourth version, memory no longer holds the first.
    for (const prompt of ["Two.", "Three.", "New."]) await publish(agents(), "held", { plan: "shared", prompt });
    const { sessionId, answers } = await finish();
    expect(answers).toMatchObject([
      { system: "Old.", tools: ["clock"], result: expect.stringMatching(/\d{4}/) },
      { system: "New.", tools: [] },
    ]);
    expect((await refsOf(sessionId, "acme")).map(({ version }) => version)).toEqual([1, 4]);
    // A list of the operator's agents does not keep a hook from a tenant's agent, and `tenantAgents: false` does.
    expect(hooked.filter((asked) => asked.sessionId === sessionId)).toMatchObject(
      ["beforeModel", "beforeTool", "approval", "afterTool", "beforeModel", "beforeModel"].map((point) => ({
        hook: "/guard",
        point,
        ownAgent: true,
      })),
    );

    await agents().retire({ name: "held" });
    expect(await answer("", "hi", { sessionId })).toMatchObject({ code: "unknown_agent" });
    await expect(chat("held", "hi")).rejects.toThrow('Agent "held" is retired.');
  });

  test("is refused what is closed or not allowed, the operator's names, and a lost update", async () => {
    const save = (name, settings, more) => agents(OTHER).saveDraft({ name, settings, ...more });
    await expect(save("a", { plan: "shared", persona: ["persona.md"] })).rejects.toThrow(
      "persona: a tenant cannot set this",
    );
    await expect(save("main", { plan: "shared" })).rejects.toMatchObject({ code: "name_taken" });
    await expect(save("a", { prompt: "x".repeat(200_000) })).rejects.toMatchObject({ code: "agent_too_large" });
    const { draft, revision } = await save("a", { model: "fake/small", tools: { allow: ["*"] } });
    expect(draft.problems).toEqual([
      'model: the operator does not allow "fake/small": this tenant\'s allowance.providers has only fake/large',
      'tools.allow: the operator does not allow "*": this tenant\'s allowance.tools has only clock',
    ]);
    await expect(agents(OTHER).publish({ name: "a" })).rejects.toMatchObject({ code: "bad_agent" });
    expect(await answer("a", "hi", { key: OTHER, draft: true })).toMatchObject({ code: "not_allowed" });
    await save("a", { plan: "acme:auto" }, { revision });
    expect(await answer("a", "hi", { key: OTHER, draft: true })).toMatchObject({ code: "bad_agent" });
    await expect(save("a", {}, { revision })).rejects.toMatchObject({ code: "stale_draft" });
    await expect(agents().listVersions({ name: "main" })).rejects.toMatchObject({ code: "not_operator" });
  });

  test("counts against the tenant's limit, even in a burst", async () => {
    const names = ["n1", "n2", "n3", "n4", "n5"];
    const results = await Promise.allSettled(names.map((name) => agents().saveDraft({ name, settings: {} })));
    expect(results.flatMap(({ reason }) => reason?.code ?? [])).toEqual(["too_many_agents", "too_many_agents"]);
    for (const name of names.filter((_, at) => results[at].value)) await agents().discardDraft({ name });
  });
});

test("a tenant's own plan serves its gateway and agents, and its evidence and proof are its alone", async () => {
  await publish(plans(), "auto", shadowedPlan("regular", { model: "fake/judge" }));
  await publish(plans(OTHER), "auto", { mode: "fixed", candidates: ["fake/large"] });
  await publish(agents(), "routed", { plan: "auto", tools: { allow: ["world__*"] } });
  expect(await answer("routed", "hi")).toMatchObject({
    model: "small",
    tools: expect.arrayContaining(["world__crash"]),
  });
  const modelFor = async (key) =>
    JSON.parse((await (await complete(key, "auto")).json()).choices[0].message.content).model;
  expect([await modelFor(ACME), await modelFor(OTHER)]).toEqual(["small", "large"]);
  for (const key of [OTHER, ADMIN]) {
    expect((await complete(key, "acme:auto")).status).toBe(404);
    const unknown = { code: "unknown_plan" };
    await expect(stack.client(ProofServiceDefinition, key).getProof({ plan: "acme:auto" })).rejects.toMatchObject(
      unknown,
    );
    await expect(plans(key).get({ name: "acme:auto" })).rejects.toMatchObject(unknown);
  }
  expect((await plans(ADMIN).list({})).plans.map(({ name }) => name)).toEqual(["shared"]);
  expect((await plans().list({})).plans).toMatchObject([{ name: "auto", tenant: "acme" }, { name: "shared" }]);

  const stages = async (key) =>
    (await stack.client(EvidenceServiceDefinition, key).getReport({ plan: "auto" })).total?.stages;
  await expect.poll(async () => [await stages(ACME), await stages(OTHER)], SOON).toEqual([2, 1]);
  await expect
    .poll(async () => (await stack.client(PairServiceDefinition, ACME).listPairs({ plan: "auto" })).pairs, SOON)
    .toHaveLength(2);
  expect(await stack.client(ProofServiceDefinition, ACME).getProof({ plan: "auto" })).toMatchObject({
    version: 1,
    state: "too_few_verdicts",
  });

  await expect(plans().saveDraft({ name: "b", settings: shadowedPlan("regular", { url: world.url }) })).rejects.toThrow(
    "shadow.judge.url: a tenant cannot",
  );
  await expect(plans().saveDraft({ name: "shared", settings: {} })).rejects.toMatchObject({ code: "not_operator" });
  await expect(plans().retire({ name: "auto" })).rejects.toMatchObject({ code: "plan_in_use" });
});

test("autopilot tunes a tenant's own plan, and no other of that name", async () => {
  const settings = shadowedPlan("primary", { model: "fake/judge" }, { autopilot: { maxLoss: 0.3 } });
  const { version } = await publish(plans(), "tuned", settings);
  await publish(plans(OTHER), "tuned", { mode: "fixed", candidates: ["fake/large"] });
  const [regular, primary] = version.plan.categories[0].candidates;
  const { nats } = await stack.bus();
  const sampleOf = (number) =>
    Sample.create({
      ...{ id: `sample-${number}`, sessionId: `session-${number}`, timeMs: Date.now(), plan: "acme:tuned", version: 1 },
      ...{ stage: 1, step: 1, stageProbability: 1, stepProbability: 1, pSimple: 0.5, liveGroup: "primary" },
      regular: { candidate: regular },
      primary: { candidate: primary },
      verdict: { winner: "tie", method: "judge", regularFirst: "tie", primaryFirst: "tie", judge: "fake/judge" },
    });
  await Promise.all(Array.from({ length: 200 }, (_, number) => appendSample(nats, "acme", sampleOf(number))));
  const movesOf = async (key) => (await stack.client(ProofServiceDefinition, key).getProof({ plan: "tuned" })).moves;
  await expect.poll(() => movesOf(ACME), SOON).toHaveLength(1);
  expect((await plans().get({ name: "tuned" })).active).toMatchObject({ number: 2, author: "autopilot" });
  expect((await plans(OTHER).get({ name: "tuned" })).active).toMatchObject({ number: 1 });
});

test("an edit of the config file is one version without secrets, and leaves a running turn on the old one", async () => {
  const finish = await holdTurn("main", 'call load_skill {"name":"tea"}', ADMIN);
  await writeSkill("Steep.");
  await configure({ agents: { main: { ...MAIN, prompt: "Second. ${SECRET}" } } });
  const newest = () => agents(ADMIN).getVersion({ name: "main" });
  await expect.poll(async () => (await newest()).settings.prompt, SOON).toBe("Second. ${SECRET}");
  await expect
    .poll(async () => (await newest()).files.map(({ text }) => text), SOON)
    .toEqual(["Be kind. [secret]", "Steep."]);
  const { sessionId, answers } = await finish();
  expect(answers).toMatchObject([{ system: `First. ${SECRET}`, result: "Boil." }, { system: `Second. ${SECRET}` }]);
  const { number } = await newest();
  expect((await refsOf(sessionId, "default")).map(({ version }) => version)).toEqual([1, number]);
  expect((await agents(ADMIN).diff({ name: "main", fromVersion: 1, toVersion: number })).changes).toEqual([
    { path: "prompt", before: "First. ${SECRET}", after: "Second. ${SECRET}" },
    { path: "skills.tea", before: "Boil.", after: "Steep." },
  ]);
  await expect(agents(ADMIN).rollback({ name: "main" })).rejects.toMatchObject({ code: "agent_in_config" });
});

test("a tenant's regression run gets no old version of the operator's agent, and says what it cannot test", async () => {
  const evals = stack.client(EvalServiceDefinition, ACME);
  await evals.addCases({ set: "s", sessionIds: [(await chat("main", "hi")).sessionId] });
  await expect(evals.startRun({ set: "s", candidate: { version: 1 } })).rejects.toMatchObject({ code: "not_operator" });
  await expect(evals.startRun({ set: "s", candidate: { draft: true } })).rejects.toThrow("with --agent");
  await agents().saveDraft({
    name: "new",
    settings: { plan: "auto", check: { model: "fake/large", rubric: "Right?" } },
  });
  await plans().saveDraft({ name: "auto", settings: {} });
  const candidate = { agent: "new", draft: true };
  await expect(evals.startRun({ set: "s", candidate })).rejects.toThrow("with --against");
  const run = await evals.startRun({ set: "s", candidate, baseline: { agent: "main" } });
  expect(run.notes).toEqual(['The plan "auto" ran as its version 1. Its saved draft was not tested.']);
  await evals.cancelRun({ runId: run.id });
  await agents().discardDraft({ name: "new" });
});

test("a narrower allowance holds at once, and names that the operator takes later stay the tenant's", async () => {
  await publish(agents(), "direct", { model: "fake/small", commands: true });
  await publish(agents(), "acting", { plan: "shared", tools: { allow: ["world__*"], ask: ["world__*"] } });
  const call = (id) => holdTurn("acting", `call world__charge {"id":"${id}"}`, ACME);
  const [finishAllowed, finishWithdrawn] = [await call("allowed"), await call("withdrawn")];
  await finishAllowed();
  await configure({
    allowance: { providers: ["fake/large"] },
    agents: { support: { model: "fake/large", prompt: "The operator's." } },
    plans: { auto: { mode: "fixed", candidates: ["fake/other"] } },
  });
  await expect.poll(() => answer("direct", "hi"), SOON).toMatchObject({ code: "not_allowed" });
  expect(await answer("direct", "/compact")).toMatchObject({ code: "not_allowed" });
  await finishWithdrawn();
  expect(world.calls).toEqual(["allowed"]);
  // The plan goes on with the candidate that is left, and the agent without its MCP server.
  expect(await answer("routed", "hi")).toEqual({ model: "large", tools: [] });
  expect((await agents().get({ name: "routed" })).problems).toEqual([expect.stringContaining('not allow "world__*"')]);
  await expect(agents().rollback({ name: "direct", toVersion: 1 })).rejects.toMatchObject({ code: "bad_agent" });

  expect(await answer("support", "hi")).toMatchObject({ system: "One.\nThe end." });
  expect(await answer("support", "hi", { key: ADMIN })).toMatchObject({ system: "The operator's." });
  await agents().retire({ name: "support" });
  expect(await answer("support", "hi", { session: "s" })).toMatchObject({ system: "The operator's." });
});

describe.skipIf(!browser)("a tenant's agents and plans in Chromium", () => {
  const MARKUP = '<img src="x" onerror="throw 1">';
  const open = (path, options = {}) => openConsole(browser, stack.url, path, SHOP, options);

  test("an admin makes a plan and an agent, tries the draft, publishes and rolls back", async () => {
    const { page, sees, press, confirm, write } = await open("/plans");
    const tab = (name) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
    const create = async (noun, name) => {
      await press(`New ${noun}`);
      await page.getByLabel("Name", { exact: true }).fill(name);
      await confirm("Create");
    };
    const publishAs = async (version) => {
      await press("Publish");
      await confirm("Publish");
      await sees(`Version ${version} is active`);
    };
    await create("plan", "cheap");
    await page.getByLabel("JSON5").check({ force: true });
    await page.getByLabel("The plan, as in").fill('{ mode: "fixed", candidates: ["fake/small"] }');
    await press("Save draft");
    await publishAs(1);

    await page.getByRole("link", { name: "Agents", exact: true }).click();
    await create("agent", "orders");
    await page.getByLabel("Plan or model").fill("cheap");
    await page.getByLabel("Prompt").fill("first");
    await page.getByLabel("Description").fill(MARKUP);
    await page.getByLabel("clock").check();
    await tab("Playground");
    await sees("Your edits are not saved yet.");
    await tab("Settings");
    await press("Save draft");
    await sees("first", page.getByRole("list", { name: "Changes" }));
    await tab("Playground");
    await write("hello");
    await sees('"model":"small","system":"first"');
    await publishAs(1);

    // Somebody else saves a draft while this one is being typed.
    await tab("Settings");
    await page.getByLabel("Prompt").fill("second");
    await agents(SHOP).saveDraft({ name: "orders", settings: {} });
    await press("Save draft");
    await press("Replace the newer changes");
    await sees("second", page.getByRole("list", { name: "Changes" }));
    await tab("Playground");
    await sees('"model":"small","system":"first"');
    await write("again");
    await sees('"model":"small","system":"second"');
    await publishAs(2);

    await tab("Versions");
    await press("Roll back to 1");
    await confirm("Roll back");
    await sees("Version 3 is active");
    const { active } = await agents(SHOP).get({ name: "orders" });
    expect(active?.settings).toEqual({
      plan: "cheap",
      prompt: "first",
      description: MARKUP,
      tools: { allow: ["clock"] },
    });
  });

  test("the pages pass axe and fit a phone, and the operator's plan cannot be edited", async () => {
    const { page, audit, sees } = await open("/", { viewport: { width: 375, height: 700 } });
    await audit({
      "/agents": "The operator's",
      "/agents/orders": "Tools that wait for approval",
      "/agents/orders/playground": "There is no draft",
      "/agents/orders/versions": "A copy of version 1",
      "/plans": "cheap",
    });
    await page.getByRole("link", { name: "shared" }).click();
    await sees("Version 1 is active");
    expect(await page.getByRole("navigation", { name: "Views" }).innerText()).not.toContain("Draft");
  });
});
