import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { wholeRequest } from "@turnpike/client/step-request";
import { AgentServiceDefinition } from "@turnpike/contracts/agent_service";
import { Commit, Purpose, Status } from "@turnpike/contracts/event";
import { EventServiceDefinition } from "@turnpike/contracts/event_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { RequestMatch, StepRequestPiece } from "@turnpike/contracts/step_request";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { wordFile } from "@turnpike/testkit/documents";
import { pngFile } from "@turnpike/testkit/images";
import { listenOnLoopback, shutDown } from "@turnpike/testkit/loopback";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { chromiumPath, launchBrowser } from "./src/browser.ts";
import { openConsole } from "./src/console-page.ts";
import { SOON } from "./src/shadows.ts";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";
import { obeyingScript, use } from "./src/tool-use.ts";

let redact = (text: string) => text.replaceAll("4111", "####");
const redactor = createServer(async (request, response) => {
  const { messages } = await json(request);
  response.end(JSON.stringify({ action: "modify", messages: messages.map(({ text }) => ({ text: redact(text) })) }));
});
const redactorUrl = await listenOnLoopback(redactor);

const tools = { allow: ["clock", "memory_*"] };
const mcpServer = { command: process.execPath, args: [join(import.meta.dirname, "src/mcp-server.ts")] };
const configWith = (fake, prompt: string, maxTokens: number, description = "Old tool.") => ({
  mcpServers: { world: { ...mcpServer, env: { CRASH_DESCRIPTION: description }, connectTimeoutMs: 50_000 } },
  runtime: { leaseMs: 1000 },
  keys: { ...KEYS, user: { secret: "user-key", tenant: "default", role: "user" } },
  tenants: { other: { budget: { usd: 1000 }, allowance: { providers: ["fake"] } } },
  providers: {
    fake: {
      ...fake.entry(),
      baseUrl: `${fake.baseUrl}?api-version=7&code=query-credential`,
      headers: { "x-proxy": "header-credential" },
      models: { large: { ...fake.entry().models.large, maxTokens } },
    },
    claude: fake.entry("anthropic"),
    responses: fake.entry("openai-responses"),
  },
  plans: { relay: { mode: "fixed", candidates: ["claude/large", "responses/large", "fake/large"] } },
  hooks: { redactor: { url: redactorUrl, on: ["beforeModel"], agents: ["hooked"] } },
  agents: {
    main: { model: "fake/large", prompt, tools, timezone: "Asia/Tokyo", compaction: { preserveRecent: 2 } },
    relayed: { plan: "relay", prompt, tools },
    hooked: { model: "claude/large", prompt: "Never say 4111.", tools },
    scholar: { model: "fake/large", persona: ["SOUL.md"], tools: { allow: ["world__crash"] } },
    careless: { model: "fake/large", prompt: "The password is ${PASSWORD}." },
  },
  workers: { clerk: { agent: "relayed" } },
});
const env = { PASSWORD: "open-sesame" };
const stack = await Stack.start({ idle: true, config: (fake) => configWith(fake, "Be brief.", 8192) });
const { fake } = stack;
await writeFile(join(stack.dir, "SOUL.md"), "Old soul.");
let up = await stack.up(env);
afterAll(() => Promise.all([stack.stop(), shutDown(redactor)]));
beforeEach(() => {
  fake.requests.length = 0;
  fake.script = obeyingScript;
});

const rebuilt = (asked, key?: string) =>
  wholeRequest(stack.client(SessionServiceDefinition, key).getStepRequest(asked));
const file = (mimeType: string, value: Uint8Array) => ({ mimeType, fileName: "f", source: { $case: "data", value } });

async function say(text: string, request = {}) {
  const outcome = await stack.say(text, request);
  expect(outcome.failure).toBeUndefined();
  return outcome;
}

/** Expects that the session's steps, rebuilt one attempt after another, are byte for byte what the provider got. */
async function expectExact(sessionId: string, received = fake.requests) {
  const requests = [];
  for (const { epoch, purpose, attempts } of await stack.events(sessionId, "modelCalled")) {
    if (purpose !== Purpose.STEP) continue;
    for (const [index, { outcome }] of attempts.entries()) {
      if (outcome !== "skipped") requests.push(await rebuilt({ sessionId, step: epoch, attempt: index + 1 }));
    }
  }
  expect(requests.map(({ head }) => [head.match, head.reason])).toEqual(received.map(() => [RequestMatch.EXACT, ""]));
  expect(requests.map(({ body }) => body)).toEqual(received.map(({ raw }) => raw.body));
  for (const [index, { head }] of requests.entries()) {
    const { headers, raw, protocol } = received[index];
    const shown = (text) => text.replace(/fake-provider-key|\w+-credential/, "[secret]");
    const { host, connection: _, "content-length": __, ...own } = headers;
    expect(head).toMatchObject({ protocol, url: `http://${host}${shown(raw.path)}` });
    expect(head.headers).toEqual(Object.fromEntries(Object.entries(own).map(([name, value]) => [name, shown(value)])));
  }
  return requests;
}

async function storedContents(): Promise<number> {
  const { state } = await (await stack.bus()).nats.manager.streams.info("CONTROL", {
    subjects_filter: "tp.control.contents.*",
  });
  return Object.values(state.subjects ?? {}).reduce((sum, count) => sum + count, 0);
}

test("every step is exact after tools, recall, options, a summary, an edit, a crash and a new config", async () => {
  const { sessionId } = await use(stack, [["clock"], ["memory_save", { text: "Ada drinks oolong" }]], { user: "ada" });
  const again = { sessionId };
  await say("/new", again);
  await say("What does Ada drink? 🫖 \u202e\u0085", again);
  expect(fake.requests.at(-1).last.recalled).toHaveLength(1);
  await say("Look", {
    ...again,
    media: [file("image/png", pngFile(6000, 2))],
    instructions: "Rhyme.",
    temperature: 0.5,
  });
  await say("With a tool of mine", { ...again, tools: [{ name: "mine", parameters: '{"type":"object"}' }] });
  const stored = await storedContents();
  await say("/compact", again);
  expect(fake.requests.pop().tools).toEqual([]);
  await say("After the summary", again);
  expect(fake.requests.at(-1).messages[0].text).toContain("a summary");
  await outcomeOf(stack.sessions.watch(await stack.sessions.edit({ sessionId, nodeId: "n1", text: "Start again" })));
  await say("In another session");
  fake.requests.pop();
  expect(await storedContents()).toBe(stored);
  const before = fake.requests.splice(0);

  fake.script = () => new Promise(() => {});
  const crashed = await stack.sessions.send({ agent: "main", text: "Crash now" });
  const crashedHooked = await stack.sessions.send({ agent: "hooked", text: "Crash with 4111" });
  await fake.request(1);
  await expect(rebuilt({ sessionId: crashed.sessionId, step: 1 })).rejects.toMatchObject({ code: "step_running" });
  await up.kill();
  fake.script = obeyingScript;
  await stack.configure(configWith(fake, "Be thorough.", 777));
  up = await stack.up(env);
  for (const accepted of [crashed, crashedHooked]) {
    expect((await outcomeOf(stack.sessions.watch(accepted))).status).toBe(Status.COMPLETED);
  }
  await expect(rebuilt({ ...crashedHooked, step: 1 })).rejects.toMatchObject({
    code: "cannot_rebuild",
    message: expect.stringContaining("what the hook had removed"),
  });
  await say("Under the new config", again);
  const requests = await expectExact(sessionId, [...before, fake.requests.at(-1)]);
  expect(requests.slice(-2).map(({ body }) => JSON.parse(body))).toMatchObject([
    { max_tokens: 8192, messages: { 0: { content: "Be brief." } } },
    { max_tokens: 777, messages: { 0: { content: "Be thorough." } } },
  ]);

  const lost = await stack.cli(["session", "request", crashed.sessionId, "1", "--json"]);
  expect(lost).toMatchObject({ code: 3, stderr: expect.stringContaining("Not checked: The step's runner stopped") });
  const printed = await stack.cli(["session", "request", sessionId, "3", "--json"]);
  expect(printed).toEqual({ code: 0, stdout: before[2].raw.body, stderr: "" });
  const described = await stack.cli(["session", "request", sessionId, "--node", "n2"]);
  expect(described.stdout).toMatch(
    /^Step 1, turn 1, .*\nAttempt 1: fake\/large ok\nExact: .*\n\nPOST .*code=\[secret\]\n/,
  );
  await expect(rebuilt({ sessionId, step: 6 })).rejects.toMatchObject({ code: "unknown_step" });
  await expect(rebuilt({ sessionId, attempt: 2 })).rejects.toMatchObject({ code: "unknown_attempt" });

  const [{ id }] = before[2].last.recalled;
  await use(stack, [["memory_forget", { id }]], { user: "ada" });
  const { head, body } = await rebuilt({ sessionId, step: 3 });
  expect(head).toMatchObject({ match: RequestMatch.DIFFERENT, reason: expect.stringContaining("been forgotten") });
  expect(body).not.toContain("oolong");
});

test("a step stays exact when its persona file or an MCP server's tools change while the runner lives", async () => {
  const { sessionId } = await say("Hello", { agent: "scholar" });
  const nextBody = () => say("Again", { sessionId }).then(() => fake.requests.at(-1).raw.body);
  expect(fake.requests[0].raw.body).toMatch(/Old soul.*Old tool/);
  await stack.configure(configWith(fake, "Be thorough.", 777, "New tool."));
  await expect.poll(nextBody, { ...SOON, interval: 300 }).toMatch(/Old soul.*New tool/);
  await writeFile(join(stack.dir, "SOUL.md"), "New soul.");
  await expect.poll(nextBody, { ...SOON, interval: 300 }).toMatch(/New soul.*New tool/);
  await expectExact(sessionId);
});

test("each attempt is exact when a worker's step fails over across the three protocols", async () => {
  fake.script = (request) => {
    if (request.protocol !== "openai-chat") return { error: { status: 400, message: "no" } };
    return request.last.role === "user" ? { toolCalls: [{ name: "clock" }] } : "done";
  };
  const tasks = stack.client(TaskServiceDefinition);
  const { id } = await tasks.submit({ worker: "clerk", text: "What time is it?" });
  await expect.poll(() => stack.events(id, "turnFinished")).toHaveLength(1);
  const requests = await expectExact(id);
  expect(requests.map(({ head }) => head.protocol)).toEqual([
    "anthropic",
    "openai-responses",
    "openai-chat",
    "openai-chat",
  ]);
});

test("signed reasoning, and a second try without an earlier file, are exact", async () => {
  fake.script = () => ({ reasoning: "Hmm.", text: "A picture." });
  const { sessionId } = await say("Look", { agent: "relayed", media: [file("image/png", pngFile())] });
  fake.script = ({ messages }) =>
    messages.some(({ media }) => media) ? { error: { status: 400, message: "bad image" } } : "Gone.";
  await say("And now?", { sessionId });
  const [, refused, retried] = await expectExact(sessionId);
  expect(refused.body).toContain('"signature"');
  expect(retried.body).toContain("the provider refused an earlier file");
});

test("a hook's changes are in the request, are stored once, and reach no watcher", async () => {
  const document = file("application/octet-stream", await wordFile(["The card in the file is 4111."]));
  const media = [document, file("image/png", pngFile(100, 100, { isNoisy: true }))];
  const { sessionId } = await say("My card is 4111", { agent: "hooked", media });
  for (let turn = 0; turn < 3; turn++) await say("Again, 4111", { sessionId });
  redact = (text) => text;
  await say("The hook lets this pass", { sessionId });

  const requests = await expectExact(sessionId);
  expect(requests.map(({ body }) => body.includes(" 4111"))).toEqual([false, false, false, false, true]);
  const edits = (await stack.events(sessionId, "modelCalled")).map(({ request }) => request.edits);
  expect(edits.map((ofStep) => ofStep.filter(({ patch }) => patch.length > 0).length)).toEqual([2, 1, 1, 1, 0]);
  expect(Math.max(...edits.flat().map(({ patch }) => patch.length))).toBeLessThan(200);

  const isCall = ({ kind }) => kind.$case === "modelCalled";
  for (const stream of [stack.sessions.watch({ sessionId }), stack.client(EventServiceDefinition).follow({})]) {
    for await (const message of stream) {
      const call = (message.events ?? message.kind?.value.events ?? []).find(isCall);
      if (!call) continue;
      expect(call.kind.value.request).toBeUndefined();
      break;
    }
  }

  // A hook can move a memory's words into its change, so that change must go with the memory.
  const bob = { agent: "hooked", user: "bob" };
  await use(stack, [["memory_save", { text: "Bob owes 4111" }]], bob);
  redact = (text) => text.replace("owes 4111", "OWES MONEY");
  fake.requests.length = 0;
  const recalling = await say("What does Bob owe?", bob);
  await expectExact(recalling.sessionId);
  const commits = await (await stack.bus()).log.since({ tenant: "default", sessionId: recalling.sessionId }, 0);
  expect(Buffer.concat(commits.map(({ commit }) => Commit.encode(commit).finish())).includes("OWES")).toBe(false);
  await use(stack, [["memory_forget", { id: fake.requests[0].last.recalled[0].id }]], bob);
  await expect(rebuilt(recalling)).rejects.toMatchObject({
    code: "cannot_rebuild",
    message: expect.stringContaining("been forgotten"),
  });
});

test("a request of more than 4 MB comes in pieces that any gRPC client takes", async () => {
  const media = [file("image/png", pngFile(1100, 1100, { isNoisy: true }))];
  const { sessionId } = await say("Look", { media });
  const pieces = await Array.fromAsync(stack.sessions.getStepRequest({ sessionId }));
  expect(pieces[0].head.bytes).toBeGreaterThan(4 * 2 ** 20);
  expect(Math.max(...pieces.map((piece) => StepRequestPiece.encode(piece).finish().length))).toBeLessThan(2 ** 20);
  expect(pieces.map(({ body }) => body).join("") === fake.requests[0].raw.body).toBe(true);
});

test("only an admin reads a request, only the operator its prompts and secrets, and nobody an erased one", async () => {
  const as = (key, agent) => outcomeOf(stack.client(SessionServiceDefinition, key).chat({ agent, text: "hi" }));
  await expect(rebuilt(await as("user-key", "main"), "user-key")).rejects.toMatchObject({ code: "role_too_low" });
  const { secret } = KEYS.other;
  const agents = stack.client(AgentServiceDefinition, secret);
  await agents.saveDraft({ name: "own", settings: { model: "fake/large", prompt: "Ours." } });
  await agents.publish({ name: "own" });
  expect((await rebuilt(await as(secret, "own"), secret)).body).toBe(fake.requests[1].raw.body);
  const ofTenant = { sessionId: (await as(secret, "careless")).sessionId };
  expect(await rebuilt(ofTenant, secret)).toMatchObject({
    head: { match: RequestMatch.DIFFERENT, reason: expect.stringContaining("only the operator is shown its prompt") },
    body: expect.not.stringContaining("The password"),
  });
  expect((await rebuilt({ ...ofTenant, tenant: "other" })).body).toBe(fake.requests[2].raw.body);
  await expect(rebuilt({ ...ofTenant, tenant: "default" }, secret)).rejects.toMatchObject({ code: "not_operator" });
  const { sessionId } = await say("hi", { agent: "careless" });
  expect((await rebuilt({ sessionId })).body).toBe(fake.requests[3].raw.body);
  await stack.sessions.erase({ sessionId });
  await expect(rebuilt({ sessionId })).rejects.toMatchObject({ code: "unknown_session" });
});

test("a gateway's step shows the conversation up to it, and says that this is not the body", async () => {
  async function post(...texts: string[]) {
    const said = texts.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content }));
    const response = await fetch(`${stack.url}/v1/chat/completions`, {
      method: "POST",
      headers: { "x-api-key": KEYS.admin.secret, "x-session-id": "relayed" },
      body: JSON.stringify({ model: "relay", messages: [{ role: "system", content: "Rhyme." }, ...said] }),
    });
    await response.text();
    return response.headers.get("x-turnpike-session");
  }
  fake.script = ({ lastUserText }) => (lastUserText === "three" ? { error: { status: 400, message: "no" } } : "ok");
  const sessionId = await post("one");
  await post("one", "ok", "two");
  await post("one", "ok", "two", "ok", "three");

  const textsOf = async (asked) =>
    JSON.parse((await rebuilt({ sessionId, ...asked })).body).messages.map(({ parts }) => parts[0].text);
  expect([await textsOf({ step: 1 }), await textsOf({ nodeId: "n4" }), await textsOf({})]).toEqual([
    ["one"],
    ["one", "ok", "two"],
    ["one", "ok", "two", "ok", "three"],
  ]);
  expect((await rebuilt({ sessionId })).head).toMatchObject({ match: RequestMatch.PARTIAL, step: 3, turn: 3, url: "" });
});

test.skipIf(!chromiumPath)("the console opens, copies and downloads the request of any step", async () => {
  const { sessionId } = await use(stack, [["clock"]]);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const options = { permissions: ["clipboard-read", "clipboard-write"], viewport: { width: 390, height: 800 } };
  const path = `/sessions/${sessionId}`;
  const { page, sees, press, audit } = await openConsole(browser, stack.url, path, KEYS.admin.secret, options);
  await press("Requests of stage 1");
  await sees('"tool_call_id"');
  await audit({ [path]: "Exact: these" });
  await press("Copy");
  await sees("Copied");
  expect(await page.evaluate("navigator.clipboard.readText()")).toBe(fake.requests[1].raw.body);

  await page.getByRole("dialog").getByRole("combobox").selectOption("Step 1: fake/large");
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download")]);
  expect(await readFile(await download.path(), "utf8")).toBe(fake.requests[0].raw.body);
  await press("Close");
});
