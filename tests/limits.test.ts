import { Status } from "@turnpike/contracts/event";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { afterAll, beforeEach, expect, test } from "vitest";
import { codeOf } from "./src/code-of.ts";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

const TENANTS = ["paced", "thrifty", "wordy", "noisy", "quiet"];
const stack = await Stack.start({
  config: (fake) => ({
    keys: { ...KEYS, ...Object.fromEntries(TENANTS.map((tenant) => [tenant, { secret: `${tenant}-key`, tenant }])) },
    providers: { fake: { ...fake.entry(), models: { large: { price: { input: 0, output: 1_000_000 } } } } },
    plans: { steady: { mode: "fixed", candidates: ["fake/large"] } },
    limits: { requestsPerMinute: 1 },
    tenants: {
      thrifty: { requestsPerMinute: null, budget: { usd: 0.5 } },
      wordy: { requestsPerMinute: null, budget: { tokens: 1, per: "day" } },
      noisy: { requestsPerMinute: null },
      quiet: { requestsPerMinute: null },
      paced: { requestsPerMinute: 2 },
    },
    runtime: { maxTurnsPerReplica: 2, maxQueued: 40 },
  }),
});
afterAll(() => stack.stop());
const urls = [stack.url, (await stack.serve("ingress")).url];

const sessions = (tenant, replica = 0) => stack.client(SessionServiceDefinition, `${tenant}-key`, urls[replica]);
const say = (tenant, text, more = {}) => outcomeOf(sessions(tenant).chat({ agent: "main", text, ...more }));
const post = (tenant, replica, body) =>
  fetch(`${urls[replica]}/v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${tenant}-key` },
    body: typeof body === "string" ? body : JSON.stringify({ messages: [{ role: "user", content: "hi" }], ...body }),
  });
const answerOf = async (response) => [response.status, (await response.json()).error?.code];

/** Model calls wait, in the order of their arrival, until they are let go. */
function holdCalls() {
  const held = [];
  stack.fake.script = ({ messages }) =>
    new Promise((resolve) => held.push({ text: messages.at(-1).text, answer: () => resolve("done") }));
  return held;
}

beforeEach(() => {
  stack.fake.script = () => "done";
});

test("a rate limit holds across replicas, for hosted agents and the gateway together, and spares a stop", async () => {
  const ways = [0, 1].flatMap((replica) => ["steady", "agent/main"].map((model) => [replica, { model }]));
  const responses = await Promise.all([...ways, ...ways].map((way) => post("paced", ...way)));
  const refused = responses.filter(({ status }) => status !== 200);

  expect(await Promise.all(refused.map(answerOf))).toEqual(Array(6).fill([429, "rate_limited"]));
  for (const { headers } of refused) expect(Number(headers.get("retry-after"))).toSatisfy((s) => s > 1 && s <= 30);
  expect((await say("paced", "/stop", { commands: true })).text).toBe("Nothing is running.");
  expect(await codeOf(say("paced", "/stopwatch"))).toBe("rate_limited");
  expect(await codeOf(say("paced", "/stop", { commands: true, literal: true }))).toBe("rate_limited");
  expect(await codeOf(say("paced", "/stop charging my card", { commands: true }))).toBe("rate_limited");
  expect([await codeOf(say("other", "hi")), await codeOf(say("other", "hi"))]).toEqual(["ok", "rate_limited"]);
});

test("the gateway's spending closes every way in, on every replica", async () => {
  expect((await post("thrifty", 1, { model: "steady" })).status).toBe(200);
  const budget = stack.client(TenantServiceDefinition, "thrifty-key", urls[0]);
  await expect.poll(async () => (await budget.getBudget({})).spent.usd).toBeGreaterThan(0.5);

  for (const replica of [0, 1]) {
    for (const model of ["steady", "agent/main"]) {
      expect(await answerOf(await post("thrifty", replica, { model }))).toEqual([429, "budget_spent"]);
    }
  }
  expect((await stack.cli(["budget", "--tenant", "thrifty"])).stdout).toMatch(
    / \$\d+\.00 of \$0\.50 +month +\d+% +spent /,
  );
  expect(await codeOf(budget.getBudget({ tenant: "wordy" }))).toBe("role_too_low");
});

test("a message that was let in before the budget ran out ends without a model call", async () => {
  const held = holdCalls();
  const send = (text) => sessions("wordy").send({ agent: "main", session: "one", text });
  const accepted = [await send("first"), await send("second")];
  await expect.poll(() => held.length).toBe(1);
  held[0].answer();

  const outcomes = await Promise.all(accepted.map((one) => outcomeOf(sessions("wordy").watch(one))));
  expect(outcomes.map(({ status, failure }) => [status, failure?.code])).toEqual([
    [Status.COMPLETED, undefined],
    [Status.FAILED, "budget_spent"],
  ]);
  expect(held).toHaveLength(1);
});

test("a burst is shed at the door, what was accepted is answered, and another tenant goes first", async () => {
  const held = holdCalls();
  const accepted = [];
  const burst = async () => {
    for (;;) accepted.push(await sessions("noisy").send({ agent: "main", text: "noise" }));
  };
  expect(await codeOf(burst())).toBe("overloaded");
  expect(accepted.length).toSatisfy((count) => count > 10 && count <= 20);

  const quiet = await sessions("quiet", 1).send({ agent: "main", text: "quiet" });
  const { consumers } = (await stack.bus()).nats.manager;
  await expect.poll(async () => (await consumers.info("INBOX", "workers")).num_pending, { timeout: 20_000 }).toBe(0);
  await expect.poll(() => held.length).toBe(2);
  held[0].answer();
  await expect.poll(() => held.map(({ text }) => text)).toEqual(["noise", "noise", "quiet"]);

  stack.fake.script = () => "done";
  for (const { answer } of held) answer();
  const outcomes = [sessions("quiet").watch(quiet), ...accepted.map((one) => sessions("noisy").watch(one))];
  for (const { text } of await Promise.all(outcomes.map(outcomeOf))) expect(text).toBe("done");
  await expect.poll(() => codeOf(say("noisy", "again")), { timeout: 20_000 }).toBe("ok");
});

test("a body that is nested too deeply, or has too many parts, is refused before it is parsed", async () => {
  const body = (extra) => `{"model":"steady","messages":[{"role":"user","content":"\\\\\\"[[{{\\\\"}],"x":${extra}}`;
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  expect((await post("quiet", 0, body(`"${nested(500)}"`))).status).toBe(200);
  expect((await post("quiet", 0, body(nested(199)))).status).toBe(200);
  expect(await answerOf(await post("quiet", 0, body(nested(200))))).toEqual([400, "nested_too_deeply"]);
  expect(await answerOf(await post("quiet", 0, body(`[${"{},".repeat(2e6)}0]`)))).toEqual([413, "body_too_large"]);
});
