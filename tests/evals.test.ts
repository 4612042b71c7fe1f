import { createWriteStream } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { inspectBackup, restoreBackup, takeBackup } from "@turnpike/backup";
import { parseConfig } from "@turnpike/config";
import { AgentServiceDefinition } from "@turnpike/contracts/agent_service";
import { SessionErased } from "@turnpike/contracts/erasure";
import { EvalServiceDefinition } from "@turnpike/contracts/eval_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { UserServiceDefinition } from "@turnpike/contracts/user_service";
import { openEvalStore } from "@turnpike/evals";
import { readConversations } from "@turnpike/evals/import";
import { connectBus } from "@turnpike/event-store";
import { sharedData, startTestNats } from "@turnpike/testkit";
import { judgeAsModel, preferring } from "@turnpike/testkit/fake-judge";
import { listenOnLoopback, shutDown } from "@turnpike/testkit/loopback";
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { LOOKUP_RULE, recordedModel } from "./src/airline.ts";
import { chromiumPath, launchBrowser } from "./src/browser.ts";
import { openConsole } from "./src/console-page.ts";
import { SOON, shadowedPlan, shadowRecords } from "./src/shadows.ts";
import { KEYS, Stack } from "./src/stack.ts";

const CLOCK_RULE = "Read the clock when you are asked the time.";
const airline = sharedData("conversations");

const checker = createServer(async (request, response) => {
  const { answer } = await json(request);
  response.end(JSON.stringify({ pass: answer.startsWith("Gladly") }));
});
const checkUrl = await listenOnLoopback(checker);
const size = { contextWindow: 200_000, maxTokens: 1000, price: { input: 1, output: 5 } };
const stack = await Stack.start({
  idle: true,
  fake: { models: { small: size, large: size, judge: size, grader: size, down: size, busy: size } },
  config: {
    runtime: { leaseMs: 1000 },
    keys: {
      ...KEYS,
      ci: { secret: "ci-key", role: "user", sessions: "tenant", plans: ["auto"] },
      poor: { secret: "poor-key", role: "admin", budget: { tokens: 20_000, per: "day" } },
    },
    plans: { auto: shadowedPlan("regular", { model: "fake/judge" }) },
    agents: {
      main: { model: "fake/large", prompt: CLOCK_RULE, tools: { allow: ["clock", "memory_save"] }, default: true },
      served: { model: "fake/large", prompt: CLOCK_RULE, check: { url: checkUrl } },
      checked: { model: "fake/large", prompt: CLOCK_RULE, check: { model: "fake/grader", rubric: "Be polite." } },
    },
  },
});
afterAll(() => Promise.all([stack.stop(), shutDown(checker)]));
const first = await stack.up();
const { requests } = stack.fake;

/** It reads the clock only if its prompt says so, and only the large model is polite. */
function script(request) {
  const { model, messages, last, lastUserText } = request;
  const isPolite = ({ text }) => text.includes("Gladly");
  if (model === "judge") return judgeAsModel(request, preferring(isPolite));
  if (model === "grader") return JSON.stringify({ pass: /<answer-\w+>\nGladly/.test(lastUserText), reason: "Curt." });
  if (/time/.test(last.text) && last.role === "user" && messages[0].text.includes(CLOCK_RULE)) {
    return { toolCalls: [{ name: "clock" }] };
  }
  return `${model === "large" ? "Gladly" : "Here"}: ${lastUserText}`;
}
stack.fake.script = script;
beforeEach(() => {
  stack.fake.script = script;
});

const evals = (key) => stack.client(EvalServiceDefinition, key);
const agents = () => stack.client(AgentServiceDefinition);
const cli = (...args) => stack.cli(["eval", ...args]);

async function draft(name, settings) {
  const { revision } = await agents()
    .get({ name })
    .catch(() => ({}));
  return agents().saveDraft({ name, revision, settings: { model: "fake/large", ...settings } });
}
async function ended(runId) {
  await expect.poll(async () => (await evals().getRun({ runId })).status, SOON).not.toBe("running");
  return evals().getRun({ runId });
}
const run = async (request, key) => ended((await evals(key).startRun(request)).id);
/** Does what `eval add SET FILE` does, without the cost of a process. */
async function addFile(set, chats) {
  const file = join(stack.dir, `${set}.jsonl`);
  await writeFile(file, chats.map((chat) => JSON.stringify(chat)).join("\n"));
  await evals().addCases({ set, conversations: (await readConversations(file)).conversations });
}

await draft("desk", { prompt: CLOCK_RULE, tools: { allow: ["clock"] } });
await agents().publish({ name: "desk" });
for (const index of [1, 2, 3, 4, 5, 6]) {
  await stack.say(`What time is it, ${index}?`, { agent: "desk", tags: { topic: "time" } });
}
await draft("desk", { prompt: "Untested." });
await stack.say("Playing", { agent: "desk", draft: true, tags: { topic: "time" } });
const added = await cli("add", "times", "--tag", "topic=time");

test("sessions that a filter chooses become cases, with a step for each answer", () => {
  expect(added).toMatchObject({ code: 0, stdout: 'Added 6. Cases in "times": 6, steps: 12.\n' });
  expect(added.stderr).toContain("ran on a draft: 1");
});

test("an edited case replaces its copy, --prune drops the rest, and what both sides fail is shown", async () => {
  const chat = (content, contains) => ({ messages: [{ role: "user", content }], expect: { contains } });
  await addFile("edited", [chat("One", "gladly"), chat("Two", "gladly"), chat("Three", "gladly")]);
  const lines = [chat("One", "gladly"), chat("Two", "B99")].map((one) => JSON.stringify(one));
  await writeFile(join(stack.dir, "edited.jsonl"), lines.join("\n"));
  expect((await cli("add", "edited", "edited.jsonl", "--prune")).stdout).toBe(
    'Added 1. The set already had 1. Earlier copies replaced: 1. Other cases deleted: 1. Cases in "edited": 2, steps: 2.\n',
  );
  expect((await cli("run", "edited")).stdout).toMatch(
    /2 the same \(1 failed on both sides\).*edited 2, step 1: failed on both.*not say "B99"\.\n\nPASSED.*too small/s,
  );
  await expect(evals().startRun({ set: "edited", baseline: { agent: "gone" } })).rejects.toThrow(
    "That is the baseline",
  );
});

test("a run sends what the real turns sent, and leaves nothing behind but its cost", async () => {
  const from = requests.length;
  const asked = { agent: "main", session: "exact", instructions: "Answer in English.", temperature: 0.3 };
  const { sessionId } = await stack.say("What time is it?", { ...asked, tools: [{ name: "lookup" }] });
  await stack.say("Thanks", { agent: "main", session: "exact" });
  const sent = () => requests.splice(from).map(({ body: { prompt_cache_key: _, ...body } }) => body);
  const real = sent();
  await evals().addCases({ set: "exact", sessionIds: [sessionId] });
  const bus = await stack.bus();
  const queued = async () => [(await bus.inbox.depth()).lastSequence, (await bus.tools.depth()).lastSequence];
  const before = { queued: await queued(), sessions: await stack.sessions.list({}) };

  expect((await run({ set: "exact" })).comparison).toMatchObject({ verdict: "passed", same: 3 });
  expect(sent()).toEqual(real.flatMap((body) => [body, body]));

  stack.fake.script = () => ({ toolCalls: [{ name: "memory_save", arguments: { text: "never saved" } }] });
  const { comparison } = await run({ set: "exact", candidate: { plan: "auto" } }, "ci-key");
  expect(comparison).toMatchObject({ verdict: "inconclusive", quality: { baseline: 0, candidate: 0 } });
  expect({ queued: await queued(), sessions: await stack.sessions.list({}) }).toEqual(before);
  expect(await shadowRecords(bus, "sample")).toEqual([]);
  const { rows } = await stack.client(TenantServiceDefinition).getUsage({ by: ["key", "purpose"] });
  expect(rows.filter(({ key }) => key === "ci")).toMatchObject([{ purpose: "eval", calls: 6 }]);
});

test("a draft that regresses exits with 2, and after its publish the old version shows the same", async () => {
  await draft("desk", { prompt: "Be brief.", tools: { allow: ["clock"] } });
  const { code, stdout } = await cli("run", "times", "--draft");
  expect(stdout).toMatch(/desk draft \w{6} on fake\/large.*6 worse.*the recording calls clock.*REGRESSED/s);
  expect(code).toBe(2);

  await agents().publish({ name: "desk" });
  const [old, now] = [await run({ set: "times", candidate: { version: 1 }, repeats: 2 }), await run({ set: "times" })];
  expect([old.comparison.better, now.comparison.verdict]).toEqual([12, "passed"]);
  expect(await evals().compareRuns({ baselineRunId: old.id, candidateRunId: now.id })).toMatchObject({
    verdict: "regressed",
    worse: 6,
  });
  await agents().rollback({ name: "desk" });
});

test("text is graded by the agent's check or by a judge, and a set that nothing can grade is refused", async () => {
  const chats = [1, 2, 3, 4, 5, 6].map((index) => ({ messages: [{ role: "user", content: `Help me, ${index}` }] }));
  await addFile("texts", chats);
  const candidate = { plan: "fake/small" };
  await expect(evals().startRun({ set: "texts", candidate })).rejects.toMatchObject({ code: "nothing_to_check" });
  const checked = await run({ set: "texts", candidate: { ...candidate, agent: "checked" } });
  const served = await run({ set: "texts", candidate: { ...candidate, agent: "served" } });
  const judged = await run({ set: "texts", candidate, judge: "auto" });
  for (const { comparison } of [checked, served, judged]) {
    expect([comparison.verdict, comparison.worse, comparison.missingCauses]).toEqual(["regressed", 6, {}]);
  }
  expect((await evals().listSteps({ runId: checked.id })).steps[0].result.candidate.reason).toBe("Curt.");

  stack.fake.script = (request) => (request.model === "judge" ? "No idea" : script(request));
  const { code, stdout } = await cli("run", "texts", "--model", "fake/small", "--judge", "fake/judge");
  expect(stdout).toMatch(/6 without a verdict \(judge_malformed: 6\).*INCONCLUSIVE/s);
  expect(code).toBe(3);
});

test("a run is held to its starter's role, plan list and budget", async () => {
  const refusal = (request) => expect(evals("ci-key").startRun({ set: "times", ...request })).rejects;
  await refusal({ candidate: { draft: true } }).toMatchObject({ code: "role_too_low" });
  await refusal({ candidate: { plan: "fake/small" } }).toMatchObject({ code: "plan_not_allowed" });
  await refusal({ judge: "fake/judge" }).toMatchObject({ code: "plan_not_allowed" });
  await expect(evals("ci-key").deleteSet({ set: "times" })).rejects.toMatchObject({ code: "role_too_low" });

  stack.fake.script = () => ({ text: "Costly.", usage: { input: 15_000 } });
  const { status, failure, comparison } = await run({ set: "times" }, "poor-key");
  expect([status, failure.code, comparison.verdict]).toEqual(["failed", "budget_spent", "inconclusive"]);
});

test("a model that never answers fails its run, and one that is waited for holds up no other run", async () => {
  const statuses = { down: 500, busy: 429 };
  stack.fake.script = (request) =>
    request.model in statuses ? { error: { status: statuses[request.model], message: "no" } } : script(request);
  const busy = { set: "times", candidate: { plan: "fake/busy" }, baseline: { plan: "fake/busy" } };
  const waiting = [await evals().startRun(busy), await evals().startRun(busy)];
  const failing = cli("run", "times", "--model", "fake/down");
  expect((await run({ set: "times" })).comparison.verdict).toBe("passed");
  expect(await failing).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No answer has come from fake/down"),
  });
  for (const { id: runId } of waiting) expect((await evals().cancelRun({ runId })).status).toBe("cancelled");
});

test("cancelling a run ends its calls, and it does not pass", async () => {
  const from = requests.length;
  stack.fake.script = () => new Promise(() => {});
  const { id: runId } = await evals().startRun({ set: "times" });
  await vi.waitUntil(() => requests.length >= from + 12, SOON);
  const { status, comparison } = await evals().cancelRun({ runId });
  expect([status, comparison.verdict, comparison.missing]).toEqual(["cancelled", "inconclusive", 12]);
  await Promise.all(requests.slice(from).map(({ left }) => left));
});

test("a run survives kill -9, repeats only the steps in flight, and keeps the draft that it began with", async () => {
  await draft("desk", { prompt: `${CLOCK_RULE} Be kind.`, tools: { allow: ["clock"] } });
  stack.fake.script = (request) => (request.last.role === "tool" ? new Promise(() => {}) : script(request));
  const before = requests.length;
  const { id: runId } = await evals().startRun({ set: "times", candidate: { draft: true } });
  await vi.waitUntil(() => requests.length === before + 24, SOON);
  await draft("desk", { prompt: "Be brief.", tools: { allow: ["clock"] } });
  await first.kill();

  stack.fake.script = script;
  const from = requests.length;
  await stack.up();
  expect(await ended(runId)).toMatchObject({ status: "completed", stepsDone: 12, comparison: { verdict: "passed" } });
  const repeated = requests.slice(from);
  expect(repeated.map(({ last }) => last.role)).toEqual(Array(12).fill("tool"));
  expect(repeated.filter(({ messages }) => messages[0].text.includes("Be kind."))).toHaveLength(6);
});

test("cases and answers are in a user's export, and go with the user and their sessions", async () => {
  const { sessionId } = await stack.say("What time is it in Zanzibar?", { user: "ada" });
  await evals().addCases({ set: "private", sessionIds: [sessionId] });
  const chat = (user, content) => ({ user, messages: [{ role: "user", content }], expect: { contains: "gladly" } });
  await addFile("private", [chat("ada", "I live in Timbuktu"), chat("bob", "I live in Oslo")]);
  const { id: runId } = await run({ set: "private" });
  const users = stack.client(UserServiceDefinition);
  const kinds = (await Array.fromAsync(users.export({ user: "ada" }))).map(({ kind }) => kind.$case);
  expect(kinds.filter((kind) => kind.startsWith("eval")).join()).toBe(
    "evalCase,evalResult,evalResult,evalCase,evalResult",
  );

  expect(await users.erase({ user: "ada" })).toMatchObject({ sessions: 1, importedCases: 1 });
  expect((await evals().listSteps({ runId })).steps).toMatchObject([{ question: "I live in Oslo" }]);
  expect((await evals().getSet({ set: "private" })).set.cases).toBe(1);
});

test("retention takes a session's case with it, but not while it spares a session whose name was erased before", async () => {
  const { sessionId } = await stack.say("Hello", { session: "reused" });
  await stack.sessions.erase({ sessionId });
  await stack.say("What time is it in Lima?", { session: "reused" });
  await evals().addCases({ set: "private", sessionIds: [sessionId] });
  const [bus, address] = [await stack.bus(), { tenant: "default", sessionId }];
  await expect.poll(() => bus.inbox.peek(address, 0), SOON).toBeUndefined();
  /** Runs the job that retention queues for a session that was idle at a commit. */
  async function openingsAfterExpiry(head) {
    await bus.erasures.push(address, { head, shred: false, onlyIfIdle: true });
    await expect.poll(() => bus.erasures.peek(address, 0), SOON).toBeUndefined();
    return (await evals().listCases({ set: "private" })).cases.map(({ opening }) => opening);
  }
  const { sequence } = await bus.log.head(address);
  expect(await openingsAfterExpiry(sequence - 1)).toEqual(["I live in Oslo", "What time is it in Lima?"]);
  expect(await openingsAfterExpiry(sequence)).toEqual(["I live in Oslo"]);
});

test("a backup holds the sets and their runs, but no case of a session that was being erased", async () => {
  const [bus, target, file] = [await stack.bus(), await startTestNats(), join(stack.dir, "evals.backup")];
  const { sessionId } = await stack.say("Forget me");
  await evals().addCases({ set: "half-erased", sessionIds: [sessionId] });
  await bus.log.appendTombstone(
    await bus.log.head({ tenant: "default", sessionId }),
    SessionErased.create({ shredded: true }),
  );
  await pipeline(
    takeBackup(bus, () => {}),
    createWriteStream(file),
  );
  const options = { url: target.url, ...parseConfig({}).runtime };
  await restoreBackup(await inspectBackup(file), { ...options, replace: false, onProgress() {} });
  const restored = await connectBus(options);
  onTestFinished(() => restored.close().then(target.stop));
  const contents = async (of) => {
    const store = await openEvalStore(of);
    const runs = await store.runs("default").list("times");
    const cases = await Array.fromAsync(store.sets("default").cases({ set: "times" }), ({ value }) => value);
    return { runs, cases, results: await store.runs("default").countResults(runs[0]) };
  };
  expect(await contents(restored)).toEqual({ ...(await contents(bus)), results: 12 });
  expect(await (await openEvalStore(restored)).sets("default").entries({ set: "half-erased" })).toEqual([]);
});

test.skipIf(!chromiumPath)(
  "the console adds a session to a set, runs it, and shows the worse steps first",
  async () => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const { sessionId } = await stack.say("What time is it <b>here</b>?", { agent: "desk" });
    const phone = { viewport: { width: 390, height: 800 } };
    const opened = await openConsole(browser, stack.url, `/sessions/${sessionId}`, KEYS.admin.secret, phone);
    const { page, sees, press, confirm, audit } = opened;
    await press("Add to a set");
    await page.getByLabel("Set, new or existing").fill("times");
    await confirm("Add");
    await page.getByRole("status").getByRole("link", { name: "times" }).click();
    await sees("7 cases, 14 steps");
    await page.getByLabel("Version").fill("draft");
    await page.getByLabel("Compare with").fill("1");
    await press("Start run");
    await sees("Quality is 50 points lower");
    await sees("User: What time is it <b>here</b>?");
    await sees("It calls no tool, and the recording calls clock.", page.getByRole("article").first());
    await page.getByText("The conversation so far").first().click();
    await sees("Recorded");
    await audit({ [new URL(page.url()).pathname]: "Comparison", "/evals": "private", "/evals/times": "Test a change" });
    await press("Delete set");
    await confirm("Delete");
    await expect(evals().getSet({ set: "times" })).rejects.toMatchObject({ code: "unknown_set" });
  },
);

test.skipIf(!airline)(
  "on recorded conversations, a planted regression is caught and an unchanged agent passes",
  async () => {
    stack.fake.script = recordedModel(join(airline, "airline.jsonl"));
    await draft("airline", { prompt: `Serve the airline's customers. ${LOOKUP_RULE}` });
    await agents().publish({ name: "airline" });
    expect((await cli("add", "airline", airline)).stdout).toBe('Added 100. Cases in "airline": 100, steps: 1163.\n');

    // The run below shows that the active agent passes every step of the set, so a sample is enough for this verdict.
    const chats = (await readFile(join(airline, "airline.jsonl"), "utf8"))
      .split("\n", 5)
      .map((line) => JSON.parse(line));
    await addFile("sample", chats);
    const unchanged = await cli("run", "sample", "--agent", "airline");
    expect(unchanged).toMatchObject({ code: 0, stdout: expect.stringMatching(/ 0 worse.*100% +100%.*PASSED/s) });

    await draft("airline", { prompt: "Serve the airline's customers." });
    const planted = await cli("run", "airline", "--agent", "airline", "--draft");
    expect(planted.stderr).toMatch(/Steps: \d+ of 1163/);
    expect(planted.stdout).toMatch(
      /198 worse, 0 better, 965 the same\n.*Steps passed +100% .*the recording calls get_reservation_details.*REGRESSED/s,
    );
    expect(planted.code).toBe(2);
  },
  300_000,
);
