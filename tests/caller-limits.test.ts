import { Attempt } from "@turnpike/contracts/attempt";
import { Status } from "@turnpike/contracts/event";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { CallOrigin } from "@turnpike/contracts/ledger";
import { Role } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { keepUserName } from "@turnpike/event-store";
import { Ledger, People } from "@turnpike/tenancy";
import { createChannel, createClient, Metadata } from "nice-grpc";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { codeOf } from "./src/code-of.ts";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

/** Every model call costs a dollar. */
const price = { input: 0, output: 1_000_000 };
const LIMITS = {
  free: {},
  warned: { budget: { usd: 5, warnAt: 0.6 } },
  hasty: { requestsPerMinute: 2 },
  delegating: { budget: { usd: 2 } },
  importing: { budget: { usd: 100 } },
  sharing: { sessions: "tenant" },
};
const stack = await Stack.start({
  config: (fake) => ({
    keys: {
      ...KEYS,
      ...Object.fromEntries(Object.entries(LIMITS).map(([name, limits]) => [name, { secret: name, ...limits }])),
    },
    tenants: { default: { budget: { usd: 1e9 } } },
    providers: { fake: { ...fake.entry(), models: { large: { price, maxTokens: 1000 }, unpriced: {} } } },
    plans: {
      paid: { mode: "fixed", candidates: ["fake/large"] },
      unpriced: { mode: "fixed", candidates: ["fake/unpriced"] },
    },
    embeddings: { docs: { candidates: ["fake/large"] } },
    agents: { main: { model: "fake/large", workers: ["helper"], compaction: { preserveRecent: 1 } } },
    workers: { helper: { agent: "main" } },
  }),
});
afterAll(() => stack.stop());
const urls = [stack.url, (await stack.serve("ingress")).url];

const answering = (script) => {
  stack.fake.script = (request) => ({ usage: { output: 1 }, ...script(request) });
};
beforeEach(() => answering(() => ({ text: "fine" })));

function post(key, path, body, url = urls[0]) {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  return fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) });
}
const asking = (model) => ({ model, max_tokens: 1, messages: [{ role: "user", content: "hi" }] });
const ask = (key, url = urls[0], more = {}) => post(key, "/v1/chat/completions", { ...asking("paid"), ...more }, url);
const resultOf = async (response) => (await (await response).json()).error?.code ?? "ok";
const sessionsOf = (key) => stack.client(SessionServiceDefinition, key);
const say = (key, text, more = {}) => outcomeOf(sessionsOf(key).chat({ agent: "main", text, ...more }));
const tenantOf = (key) => stack.client(TenantServiceDefinition, key);
const spentBy = async (key) => (await tenantOf(key).getBudget({})).caller.spent.usd;

test("a key's budget holds on every replica and way in, leaves other keys alone, and outlasts its secret", async () => {
  const keys = stack.client(KeyServiceDefinition);
  const create = async () =>
    (await keys.create({ name: "dev", reuseName: true, limits: { budget: { usd: 3 } } })).secret;
  const first = await create();
  expect(await resultOf(post(first, "/v1/chat/completions", asking("unpriced")))).toBe("no_eligible_candidate");
  const codes = await Promise.all(Array.from({ length: 20 }, (_, index) => resultOf(ask(first, urls[index % 2]))));
  expect(codes.sort()).toEqual([...Array(17).fill("budget_spent"), ...Array(3).fill("ok")]);

  await keys.revoke({ name: "dev" });
  const secret = await create();
  const tool = { name: "ask_main", arguments: { text: "hi" } };
  const mcp = await fetch(`${urls[1]}/mcp`, {
    method: "POST",
    headers: { "x-api-key": secret, "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: tool }),
  });
  expect(await mcp.text()).toContain("has spent its budget of $3 a month");
  expect([
    await resultOf(ask(secret)),
    await resultOf(ask(secret, urls[1], { model: "agent/main", max_tokens: undefined })),
    await resultOf(post(secret, "/v1/embeddings", { model: "docs", input: "hi" })),
    await codeOf(say(secret, "hi")),
    await codeOf(stack.client(TaskServiceDefinition, secret).submit({ worker: "helper", text: "hi" })),
  ]).toEqual(Array(5).fill("budget_spent"));
  expect([await spentBy(secret), await resultOf(ask("free"))]).toEqual([3, "ok"]);
});

test("a key's rate holds across replicas, for that key alone", async () => {
  const codes = [];
  for (const url of [...urls, ...urls]) codes.push(await resultOf(ask("hasty", url)));
  expect(codes).toEqual(["ok", "ok", "rate_limited", "rate_limited"]);
  await expect(say("hasty", "hi")).rejects.toThrow('Key "hasty" may make 2 requests a minute');
  expect(await resultOf(ask("free"))).toBe("ok");
});

test("a task that a key's turn delegates spends that key's budget", async () => {
  answering(({ last }) =>
    last.text === "delegate"
      ? { toolCalls: [{ name: "task_submit", arguments: { worker: "helper", text: "work" } }] }
      : { text: "done" },
  );
  await say("delegating", "delegate");
  const tasks = stack.client(TaskServiceDefinition, "delegating");
  const [{ id }] = (await tasks.list({})).tasks;
  await tasks.wait({ id });
  // The turn's two steps, the task's step and the turn for its report would be four calls.
  await expect.poll(() => spentBy("delegating")).toBe(2);
  const { rows } = await tenantOf(KEYS.admin.secret).getUsage({ by: ["key"] });
  expect(rows.map(({ key }) => key)).not.toContain("");
});

test("an import cannot make another key, or nobody, pay for regenerating or summarising it", async () => {
  const sessions = sessionsOf("importing");
  const sender = { id: "free", isKey: true };
  const nodes = [Role.USER, Role.ASSISTANT, Role.USER, Role.ASSISTANT].map((role, index) => ({
    ...{ id: `m${index}`, parentId: index ? `m${index - 1}` : "", turn: 1 + (index >> 1) },
    ...{ message: { role, parts: [textPart("word ".repeat(200))] }, sender: role === Role.USER ? sender : undefined },
  }));
  const { sessionId } = await sessions.import({ agent: "main", session: "forged", tree: { nodes, leafId: "m3" } });
  const regenerate = async (key) =>
    outcomeOf(sessionsOf(key).watch(await sessionsOf(key).regenerate({ sessionId, nodeId: "m3" })));
  expect((await regenerate("importing")).status).toBe(Status.COMPLETED);
  expect((await regenerate("sharing")).status).toBe(Status.COMPLETED);
  await say("importing", "/compact", { sessionId, agent: "", commands: true });
  const usageOf = async (key) => (await tenantOf(KEYS.admin.secret).getUsage({ key, by: ["purpose"] })).rows;
  expect(await usageOf("importing")).toMatchObject([{ purpose: "step", calls: 1 }, { purpose: "summary" }]);
  expect(await usageOf("sharing")).toMatchObject([{ purpose: "step", calls: 1 }]);
});

test("a caller, an admin and the operator are each warned before a budget ends", async () => {
  const warningIn = ({ headers }) => headers.get("x-turnpike-budget-warning");
  for (let call = 0; call < 3; call++) expect(warningIn(await ask("warned"))).toBeNull();
  const warning = expect.stringMatching(/^Key "warned" has spent 60% of its budget of \$5 a month\. It renews on /);
  expect((await tenantOf("warned").getBudget({})).caller).toMatchObject({ state: "warning", share: 0.6, warning });

  const channel = createChannel(stack.grpc);
  onTestFinished(() => channel.close());
  let overGrpc = Metadata();
  const options = { metadata: Metadata({ "x-api-key": "warned" }), onHeader: (header) => (overGrpc = header) };
  await expect
    .poll(async () => {
      await createClient(TenantServiceDefinition, channel).getBudget({}, options);
      return overGrpc.get("x-turnpike-budget-warning");
    })
    .toEqual(warning);
  const forClaude = await post("warned", "/v1/messages", asking("paid"));
  expect(Object.fromEntries(forClaude.headers)).toMatchObject({
    "x-turnpike-budget-warning": warning,
    "anthropic-ratelimit-unified-status": "allowed_warning",
    "anthropic-ratelimit-unified-overage-utilization": "0.6000",
  });
  expect(warningIn(await ask("free"))).toBeNull();

  const own = await stack.cli(["budget"], { env: { TURNPIKE_KEY: "warned" } });
  expect(own.stdout).toMatch(
    /\ndefault +warned +\$4\.00 of \$5\.00 +month +80% +warning .*\ndefault +\(whole tenant\) /,
  );
  expect(own.stderr).toContain("has spent 80% of its budget");
  const chat = await stack.cli(["chat", "hi"], { env: { TURNPIKE_KEY: "warned" } });
  expect([chat.stdout.trim(), chat.stderr]).toEqual(["fine", expect.stringContaining("has spent 80% of its budget")]);
  const namesFor = async (key) => (await tenantOf(key).listBudgets({})).budgets.map((budget) => budget.key);
  expect(await namesFor("warned")).toEqual(["", "warned"]);
  expect(await namesFor(KEYS.viewer.secret)).toEqual(expect.arrayContaining(["", "warned", "importing"]));
  expect(await codeOf(tenantOf("warned").getBudget({ key: "importing" }))).toBe("own_spending_only");
  expect(await codeOf(tenantOf(KEYS.admin.secret).getBudget({ key: "misspelt" }))).toBe("unknown_key");
  const metrics = await (await fetch(`${urls[0]}/metrics`)).text();
  expect(metrics).toMatch(/^turnpike_budget_alerts_total\{scope="caller",state="warning"\} [1-9]/m);
});

test("usage names people, gives the dearest rows, and shows a user only its own", async () => {
  const bus = await stack.bus();
  const people = new People(bus.control, (error) => expect.unreachable(error));
  onTestFinished(() => people.close());
  const ledger = new Ledger(() => ({}), bus, {}, {});
  for (const [name, email, costUsd] of [
    ["person:1", "=ada@example.com", 700],
    ["person:2", "bob@example.com", 900],
  ]) {
    await people.update(name, () => ({ email, tenant: "default" }));
    const charge = ledger.open("default", { origin: CallOrigin.create({ key: name }), budgets: [] });
    await charge.close(Attempt.create({ outcome: "ok", usage: { inputTokens: 5 }, costUsd }));
  }
  await ledger.flush();
  await ask("free", urls[0], { user: "grace" });

  const { stdout } = await stack.cli(["usage", "--by", "person", "--top", "2", "--csv"]);
  expect(stdout.split("\n")).toEqual([
    "person,personKey,calls,inputTokens,outputTokens,usd,unpricedCalls,estimatedCalls,unknownCalls",
    "bob@example.com,person:2,1,5,0,900,0,0,0",
    "'=ada@example.com,person:1,1,5,0,700,0,0,0",
    "",
  ]);
  const rowsFor = async (key, request) => (await tenantOf(key).getUsage(request)).rows;
  expect(await rowsFor("sharing", { by: ["key"], top: 1 })).toMatchObject([
    { key: "person:2", person: "bob@example.com" },
  ]);
  expect(await rowsFor("sharing", { key: "Bob@example.com" })).toMatchObject([{ usd: 900 }]);
  expect(await codeOf(rowsFor("free", { key: "bob@example.com" }))).toBe("own_spending_only");
  expect(await rowsFor("free", { by: ["key", "user"] })).toMatchObject([
    { key: "free", user: "" },
    { key: "free", user: "grace" },
  ]);
  expect(await rowsFor("hasty", { by: ["user"] })).toMatchObject([{ user: "", calls: 2 }]);
  expect(await codeOf(rowsFor("hasty", { key: "free" }))).toBe("own_spending_only");

  // Each of these reads another table.
  const totals = [];
  for (const by of [["model"], ["key"], ["key", "plan"], ["user"], ["user", "agent"]]) {
    totals.push((await rowsFor("sharing", { by })).reduce((sum, { usd }) => sum + usd, 0));
  }
  expect(totals).toEqual(Array(5).fill((await tenantOf("sharing").getBudget({})).spent.usd));
});

test("keys and end users of one name in two tenants keep a row each", async () => {
  const bus = await stack.bus();
  const ledger = new Ledger(() => ({}), bus, {}, {});
  for (const [tenant, user, costUsd] of [
    ["north", "ada", 3000],
    ["south", "ada", 4000],
  ]) {
    await keepUserName(bus, tenant, user);
    const charge = ledger.open(tenant, { origin: CallOrigin.create({ key: "ci", user }), budgets: [] });
    await charge.close(Attempt.create({ outcome: "ok", usage: { inputTokens: 5 }, costUsd }));
  }
  await ledger.flush();
  const { rows } = await tenantOf(KEYS.admin.secret).getUsage({ allTenants: true, by: ["user"], top: 2 });
  expect(rows).toMatchObject([
    { tenant: "south", user: "ada", usd: 4000 },
    { tenant: "north", user: "ada", usd: 3000 },
  ]);
  const { stdout } = await stack.cli(["usage", "--by", "key", "--all-tenants", "--top", "2", "--csv"]);
  expect(stdout).toMatch(/^tenant,key,calls,.*\nsouth,ci,1,5,0,4000,.*\nnorth,ci,1,5,0,3000,/);
});
