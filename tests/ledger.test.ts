import { EventServiceDefinition } from "@turnpike/contracts/event_service";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { afterAll, beforeEach, expect, test } from "vitest";
import { codeOf } from "./src/code-of.ts";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

const TENANTS = ["burst", "roomy", "dollars", "late", "erasing", "crashing", "verbose", "choosy", "visual"];
const USAGE = { input: 100, output: 100 };
const config = (fake, tenants = {}) => ({
  keys: {
    ...KEYS,
    "crashing-dev": { secret: "crashing-dev-key", tenant: "crashing", budget: { usd: 500 } },
    "sum-all": { secret: "formula-key", tenant: "erasing" },
    ...Object.fromEntries(TENANTS.map((tenant) => [tenant, { secret: `${tenant}-key`, tenant, role: "admin" }])),
  },
  providers: {
    // Each call costs 200 tokens and two cents.
    fake: {
      ...fake.entry(),
      models: { large: { contextWindow: 8000, maxTokens: 100, price: { input: 100, output: 100 } }, small: {} },
    },
  },
  plans: {
    steady: { mode: "fixed", candidates: ["fake/large"] },
    unpriced: { mode: "fixed", candidates: ["fake/small"] },
    mixed: { mode: "fixed", candidates: ["fake/small", "fake/large"] },
  },
  agents: { main: { plan: "steady" } },
  tenants: {
    burst: { budget: { tokens: 1000 } },
    ...Object.fromEntries(["verbose", "choosy", "visual"].map((tenant) => [tenant, { budget: { tokens: 3000 } }])),
    roomy: { budget: { usd: 4.01 } },
    dollars: { budget: { usd: 1 } },
    crashing: { budget: { usd: 1000 } },
    ...tenants,
  },
});
const stack = await Stack.start({ config, idle: true });
afterAll(() => stack.stop());
let up = await stack.up();
const second = await stack.serve("ingress");
const urls = () => [up.url, second.url];

beforeEach(() => {
  stack.fake.requests.length = 0;
  stack.fake.script = () => ({ text: "done", usage: USAGE });
});

const clientOf = (definition, tenant) => stack.client(definition, `${tenant}-key`, second.url);
const usageOf = async (tenant, request = {}) =>
  (await clientOf(TenantServiceDefinition, tenant).getUsage(request)).rows;
const spentBy = async (tenant) => (await clientOf(TenantServiceDefinition, tenant).getBudget({})).spent;

/** The message has more bytes than the fake reports tokens, as with any real model. Returns "ok", or the error's code. */
async function post(tenant, model, url = second.url, more = {}) {
  const response = await fetch(`${url}/v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${tenant}-key` },
    body: JSON.stringify({ model, messages: [{ role: "user", content: crypto.randomUUID().repeat(3) }], ...more }),
  });
  return (await response.json()).error?.code ?? "ok";
}

/** Sends 200 requests at once, to hosted agents and the gateway, on two replicas. */
function burst(tenant) {
  const models = ["steady", "steady", "agent/main", "agent/main"];
  return Promise.all(Array.from({ length: 200 }, (_, at) => post(tenant, models[at % 4], urls()[at % 2])));
}

test("200 requests at once pass a budget by no more than one call", async () => {
  const codes = await burst("burst");
  expect(codes.filter((code) => code !== "budget_spent")).toEqual(Array(5).fill("ok"));
  expect(stack.fake.requests).toHaveLength(5);
  expect(await spentBy("burst")).toMatchObject({ tokens: 1000, usd: 0.1 });
  await expect.poll(() => usageOf("burst")).toMatchObject([{ calls: 5, inputTokens: 500, usd: 0.1, unknownCalls: 0 }]);
});

const picture = [{ type: "image_url", image_url: { url: "https://example.com/a.png" } }];

test.each([
  ["verbose", "has no output limit", {}, ({ body }) => ({ input: 20, output: body.max_tokens ?? 2000 })],
  ["choosy", "asks for many choices", { n: 16, max_tokens: 100 }, () => ({ input: 20, output: 1600 })],
  [
    "visual",
    "links to an image",
    { messages: [{ role: "user", content: picture }] },
    () => ({ input: 1600, output: 9 }),
  ],
])("the budget of %s holds when each request %s", async (tenant, _, more, usageFor) => {
  stack.fake.script = (request) => ({ text: "done", usage: usageFor(request) });
  const codes = await Promise.all(Array.from({ length: 50 }, (_, at) => post(tenant, "steady", urls()[at % 2], more)));
  expect(new Set(codes)).toEqual(new Set(["ok", "budget_spent"]));
  const { input, output } = usageFor(stack.fake.requests[0]);
  expect((await spentBy(tenant)).tokens).toSatisfy((tokens) => tokens >= 3000 && tokens < 3000 + input + output);
});

test("requests wait while the budget is only reserved, so all that it can pay for are answered", async () => {
  expect(await burst("roomy")).toEqual(Array(200).fill("ok"));
  expect((await spentBy("roomy")).usd).toBe(4);
});

test("under a budget in dollars, a model without a price is not called", async () => {
  expect([await post("dollars", "unpriced"), await post("dollars", "mixed")]).toEqual(["no_eligible_candidate", "ok"]);
  expect(stack.fake.requests.map(({ model }) => model)).toEqual(["large"]);
});

test("a budget counts what was spent in its period before it was set", async () => {
  for (const model of ["steady", "agent/main", "unpriced"]) expect(await post("late", model)).toBe("ok");
  expect(await usageOf("late")).toMatchObject([{ calls: 3, usd: 0.04, unpricedCalls: 1 }]);
  await stack.configure(config(stack.fake, { late: { budget: { tokens: 600, per: "day" } } }));
  await expect.poll(() => spentBy("late"), { timeout: 30_000 }).toMatchObject({ tokens: 600, usd: 0.04 });
  expect(await post("late", "steady")).toBe("budget_spent");
});

test("erasing a session leaves its cost in the ledger and in the plan's report, also after a rebuild", async () => {
  const sessions = clientOf(SessionServiceDefinition, "erasing");
  const { sessionId } = await outcomeOf(sessions.chat({ agent: "main", text: "hello" }));
  await post("formula", "steady");
  await sessions.erase({ sessionId });
  for (const isRebuilt of [false, true]) {
    if (isRebuilt) await stack.cli(["projections", "rebuild"]);
    expect(await usageOf("erasing", { by: ["key", "agent"] })).toMatchObject([
      { key: "erasing", agent: "main", calls: 1, usd: 0.02 },
      { key: "sum-all", agent: "", calls: 1, usd: 0.02 },
    ]);
    const { total, reasons } = await clientOf(EvidenceServiceDefinition, "erasing").getReport({ plan: "steady" });
    expect([total.stages, total.spend.costUsd, total.costUsd, reasons.length]).toEqual([1, 0.04, 0.04, 1]);
  }
});

test("the ledger is no session: it cannot be read, erased or followed", async () => {
  const sessions = clientOf(SessionServiceDefinition, "dollars");
  for (const method of ["erase", "getTree", "stop"]) {
    expect(await codeOf(sessions[method]({ sessionId: "$ledger" }))).toMatch(/bad_session_id|unknown_session/);
  }
  const { sessions: listed } = await sessions.list({});
  for await (const { sessionId } of clientOf(EventServiceDefinition, "dollars").follow({})) {
    expect(listed.map(({ id }) => id)).toContain(sessionId);
    break;
  }
});

test("turnpike usage prints a table, JSON and CSV, and says what is wrong with a request", async () => {
  const today = new Date().toISOString().slice(0, 10);
  const usage = (...args) => stack.cli(["usage", ...args]);
  const late = ["--tenant", "late", "--from", today, "--to", today];
  expect(await usage(...late, "--by", "Model, plan")).toMatchObject({
    stdout:
      "MODEL       PLAN      CALLS  INPUT  OUTPUT  COST\n" +
      "fake/large  steady    2      200    200     $0.04\n" +
      "fake/small  unpriced  1      100    100     unknown\n",
    stderr: "Calls to a model without a price, whose cost is not counted: 1\n",
  });
  const sums = { calls: 3, inputTokens: 300, outputTokens: 300, usd: 0.04 };
  expect(JSON.parse((await usage(...late, "--by", "day", "--json")).stdout)).toEqual([
    { day: today, ...sums, unpricedCalls: 1, estimatedCalls: 0, unknownCalls: 0 },
  ]);
  expect((await usage("--all-tenants", "--by", "tenant", "--csv")).stdout.split("\n").slice(0, 2)).toEqual([
    "tenant,calls,inputTokens,outputTokens,usd,unpricedCalls,estimatedCalls,unknownCalls",
    "burst,5,500,500,0.1,0,0,0",
  ]);
  expect((await usage("--tenant", "late", "--by", "key", "--to", "2020-01-01")).stdout).toBe(
    "There were no model calls.\n",
  );
  expect((await usage("--by", "modle")).stderr).toContain('did you mean "model"?');
  expect((await usage("--from", "2027-02-30")).stderr).toContain('"2027-02-30" is not a day');
  expect(await codeOf(usageOf("late", { allTenants: true }))).toBe("not_operator");
});

test("after kill -9 under load, the ledger, both budgets and the provider agree, apart from unknown calls", async () => {
  for (let crashes = 1; crashes <= 2; crashes++) {
    const { url } = up;
    const keepCalling = async (caller, model) => {
      for (;;) await post(caller, model, url);
    };
    const load = Promise.allSettled(
      Array.from({ length: 16 }, (_, at) =>
        keepCalling(at < 8 ? "crashing" : "crashing-dev", at % 2 ? "steady" : "agent/main"),
      ),
    );
    await expect.poll(() => stack.fake.requests.length, { timeout: 40_000 }).toBeGreaterThan(100 * crashes);
    await up.kill();
    await load;
    up = await stack.up();
  }
  const { inbox } = await stack.bus();
  await expect.poll(async () => (await inbox.depth()).total, { timeout: 30_000 }).toBe(0);

  const [{ calls, unknownCalls, usd, inputTokens, outputTokens }] = await usageOf("crashing");
  expect(await spentBy("crashing")).toMatchObject({ usd, tokens: inputTokens + outputTokens });
  const [own] = await usageOf("crashing-dev");
  expect(own.calls).toSatisfy((count) => count > 0 && count < calls);
  expect((await clientOf(TenantServiceDefinition, "crashing-dev").getBudget({})).caller.spent.usd).toBe(own.usd);
  expect(stack.fake.requests.length).toSatisfy((made) => made >= calls && made <= calls + unknownCalls);
  expect(unknownCalls).toBeLessThanOrEqual(32);
}, 120_000);
