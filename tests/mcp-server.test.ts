import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { KEYS, Stack } from "./src/stack.ts";

const PAGE = "https://app.example.com";
const model = "fake/large";
const stack = await Stack.start({
  config: {
    keys: { ...KEYS, app: { secret: "app-key" }, poor: { secret: "poor-key", tenant: "poor" } },
    tenants: { poor: { budget: { tokens: 0 } } },
    gateway: { corsOrigins: [PAGE] },
    agents: {
      main: { model, description: "Knows the shop.", prompt: "A secret.", commands: true, tools: { allow: ["clock"] } },
      careful: { model, tools: { allow: ["clock"], ask: ["clock"] } },
    },
    workers: { clerk: { agent: "main", description: "Files things" }, banker: { agent: "careful" } },
  },
});
const { fake, url } = stack;
const replicas = [url, (await stack.serve("ingress")).url];
stack.url = url;
afterAll(() => stack.stop());

const script = ({ last, messages }) => {
  if (last.role === "tool") return "The clock has run.";
  return last.text === "clock" ? { toolCalls: [{ name: "clock" }] } : `${messages.length}: ${last.text}`;
};
beforeEach(() => {
  fake.requests.length = 0;
  fake.script = script;
});

/** Makes the model hold its answers until the returned function is called. */
function holdAnswers() {
  const { promise, resolve } = Promise.withResolvers<void>();
  fake.script = (request) => promise.then(() => script(request));
  onTestFinished(() => resolve());
  return resolve;
}

const approve = (id) => stack.client(ApprovalServiceDefinition).answer({ id, approved: true });

let unansweredStreams = 0;
async function countIfUnanswered(response) {
  const stream = await response.text().catch(() => undefined);
  if (stream?.includes('"result"') === false) unansweredStreams++;
}

/** The official client. Its requests go to each of the replicas in turn. */
async function connect({ mode = "auto", key = "app-key", headers = {}, urls = replicas } = {}) {
  let sent = 0;
  const transport = new StreamableHTTPClientTransport(new URL(`${url}/mcp`), {
    requestInit: { headers: { authorization: `Bearer ${key}`, ...headers } },
    async fetch(_, init) {
      const response = await fetch(`${urls[sent++ % urls.length]}/mcp`, init);
      if (String(init.body).includes('"tools/call"')) void countIfUnanswered(response.clone());
      return response;
    },
  });
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  // The client checks results against the output schemas that it has listed.
  const { tools } = await client.listTools();
  async function call(name, input, { _meta, ...options } = {}) {
    const { isError, structuredContent, content } = await client.callTool({ name, arguments: input, _meta }, options);
    if (structuredContent) expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    return { isError, ...(structuredContent ?? { text: content[0].text }) };
  }
  return { tools, call, version: transport.protocolVersion };
}

describe.each([
  ["2025-11-25", "legacy"],
  ["2026-07-28", "auto"],
])("a client of %s", (version, mode) => {
  test("has a tool for each agent, and holds a conversation across replicas", async () => {
    const { tools, call, ...negotiated } = await connect({ mode });
    expect([negotiated.version, tools.map(({ name }) => name).join(" ")]).toEqual([
      version,
      "ask_main ask_careful turn_wait turn_stop task_submit task_check task_continue task_cancel",
    ]);
    expect(JSON.stringify(tools)).toMatch(/^(?!.*A secret).*Knows the shop.*clerk \(Files things\)/);
    const first = await call("ask_main", { text: "你好" });
    expect(first).toEqual({ isError: false, status: "completed", text: "2: 你好", session: expect.any(String) });
    expect(await call("ask_main", { text: "/new", session: first.session })).toEqual({ ...first, text: "4: /new" });
    expect((await call("ask_main", { text: "你好" })).session).not.toBe(first.session);
  });

  test("hears of a turn's progress", async () => {
    const heard = [];
    const onprogress = ({ progress, message }) => heard.push(`${progress} ${message}`);
    const { session } = await (await connect({ mode })).call("ask_main", { text: "clock" }, { onprogress });
    const steps = ["2 Asking the model", "3 Calling clock", "4 Asking the model"];
    expect(heard).toEqual([`1 Working in session ${session}`, ...steps]);
  });

  test("that gives a call up and repeats it gets the first turn's answer", async () => {
    const { call } = await connect({ mode });
    const { session } = await call("ask_main", { text: "Hello" });
    for (const input of [{ text: `new ${mode}` }, { text: "continued", session }]) {
      fake.requests.length = 0;
      const release = holdAnswers();
      const left = await callsLeft();
      const timeout = new AbortController();
      const first = call("ask_main", input, { signal: timeout.signal });
      await fake.request(0);
      timeout.abort();
      await expect(first).rejects.toThrow();
      await expect.poll(callsLeft, { timeout: 30_000 }).toBe(left + 1);
      const { text } = await call("ask_main", input, { onprogress: () => release() });
      expect([text, fake.requests.length]).toEqual([expect.stringContaining(input.text), 1]);
    }
  });
});

/** How many calls the server knows to be given up: their clients closed the stream, or it did after a cancellation. */
async function callsLeft() {
  const metrics = await Promise.all(replicas.map(async (replica) => (await fetch(`${replica}/metrics`)).text()));
  const counts = metrics
    .join("\n")
    .matchAll(/^turnpike_request_seconds_count\{(?=.*POST \/mcp)(?=.*"left").*\} (\d+)$/gm);
  return [...counts].reduce((sum, [, count]) => sum + Number(count), unansweredStreams);
}

test("a client's cancellation does not end the call of another with the same key and request id", async () => {
  const release = holdAnswers();
  const [one, other] = await Promise.all([connect({ mode: "legacy" }), connect({ mode: "legacy" })]);
  const [left, timeout] = [await callsLeft(), new AbortController()];
  const cancelled = one.call("ask_main", { text: "one" }, { signal: timeout.signal }).catch(() => {});
  const kept = other.call("ask_main", { text: "other" });
  await fake.request(1);
  timeout.abort();
  await expect.poll(callsLeft, { timeout: 30_000 }).toBe(left + 1);
  release();
  expect([await cancelled, (await kept).text]).toEqual([undefined, "2: other"]);
});

test("a long turn is waited for by its id or by a repeat, and only its answer makes the same call new", async () => {
  const { call } = await connect();
  const release = holdAnswers();
  const input = { text: "slow", wait_seconds: 1 };
  const first = await call("ask_main", input);
  expect(first).toMatchObject({ isError: false, status: "running", next: expect.stringContaining("turn_wait") });
  const { answer_id, session } = await call("ask_main", input);
  expect(session).toBe(first.session);
  const done = { isError: false, status: "completed", text: "2: slow", session };
  expect(await call("turn_wait", { answer_id }, { onprogress: () => release() })).toEqual(done);
  expect(await call("turn_wait", { answer_id: first.answer_id })).toEqual(done);
  expect(fake.requests).toHaveLength(1);
  const again = await call("ask_main", { text: "slow" });
  expect([again.session === session, fake.requests.length]).toEqual([false, 2]);
  const stranger = await connect({ key: KEYS.other.secret });
  expect((await stranger.call("turn_wait", { answer_id })).error.code).toBe("unknown_answer");
});

test("an idempotency key gets the same answer, even after it was delivered", async () => {
  const { call } = await connect();
  const input = { text: "once", idempotency_key: "k.*> 1" };
  expect(await call("ask_main", input)).toEqual(await call("ask_main", input));
  expect(fake.requests).toHaveLength(1);
  expect((await call("ask_main", { ...input, text: "twice" })).error.code).toBe("idempotency_key_reused");
});

test("two API keys that choose one idempotency key in a session get a turn each", async () => {
  const [one, other] = await Promise.all([connect(), connect({ key: KEYS.admin.secret })]);
  const { session } = await one.call("ask_main", { text: "Hi" });
  const input = { text: "Yes", session, idempotency_key: "1" };
  const answers = [await one.call("ask_main", input), await other.call("ask_main", input)];
  expect(answers.map(({ text }) => text)).toEqual(["4: Yes", "6: Yes"]);
});

test("the same words are a new turn once the conversation has gone on without their answer", async () => {
  const { call } = await connect();
  const { session } = await call("ask_main", { text: "Hi" });
  const release = holdAnswers();
  expect((await call("ask_main", { text: "Yes", session, wait_seconds: 1 })).status).toBe("running");
  release();
  await expect.poll(() => stack.events(session, "callerLeft"), { timeout: 30_000 }).toHaveLength(1);
  await call("ask_main", { text: "And the other order?", session });
  expect((await call("ask_main", { text: "Yes", session })).text).toBe("8: Yes");
});

test("a call returns when it meets an approval, and a repeat after it gets the answer", async () => {
  const { call } = await connect({ key: KEYS.admin.secret });
  const { status, approvals, session } = await call("ask_careful", { text: "clock" });
  expect([status, approvals]).toEqual([
    "waiting_for_approval",
    [{ id: `${session}.1`, name: "clock", arguments: "{}" }],
  ]);
  await approve(approvals[0].id);
  expect(await call("ask_careful", { text: "clock" })).toMatchObject({ text: "The clock has run.", session });
  expect(await stack.events(session, "turnStarted")).toHaveLength(1);
});

test("turn_stop ends a turn", async () => {
  const { call } = await connect();
  holdAnswers();
  const { session, answer_id } = await call("ask_main", { text: "endless", wait_seconds: 1 });
  expect(await call("turn_stop", { session })).toEqual({ isError: false, status: "stopped", session });
  expect(await call("turn_wait", { answer_id })).toMatchObject({ isError: true, status: "stopped" });
});

test("a replica that stops returns the id, and another gives the answer", async () => {
  const third = await stack.serve("ingress");
  stack.url = url;
  const release = holdAnswers();
  const asked = (await connect({ urls: [third.url] })).call("ask_main", { text: "drained" });
  await fake.request(0);
  third.signal("SIGTERM");
  const { answer_id } = await asked;
  release();
  expect((await (await connect()).call("turn_wait", { answer_id })).text).toBe("2: drained");
});

test("an answer follows a schema", async () => {
  const replies = ["Seven.", '{"count":7}'];
  fake.script = () => replies.shift();
  const schema = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };
  expect((await (await connect()).call("ask_main", { text: "Count.", schema })).text).toBe('{"count":7}');
});

test("the end user comes from the header or else from _meta, and owns the session", async () => {
  const _meta = { "turnpike/user": "bob", "turnpike/tags": { ticket: "17" } };
  const [pinned, open] = await Promise.all([connect({ headers: { "x-user-id": "ada" } }), connect()]);
  const { session } = await pinned.call("ask_main", { text: "Hi" }, { _meta });
  expect(await stack.events(session, "sessionLabelled")).toEqual([
    { user: "ada", privateTo: "app", tags: { ticket: "17" } },
  ]);
  expect((await open.call("ask_main", { text: "Hi", session }, { _meta })).error.code).toBe("user_mismatch");
  expect((await open.call("ask_main", { text: "Hi" }, { _meta: { "turnpike/user": 1 } })).error.message).toMatch(
    /_meta/,
  );
});

test("an end user cannot read, continue or stop the work of another", async () => {
  const [ada, bob] = await Promise.all(["ada", "bob"].map((user) => connect({ headers: { "x-user-id": user } })));
  const release = holdAnswers();
  const { task } = await ada.call("task_submit", { worker: "clerk", text: "Mine.", idempotency_key: "own" });
  const { session, answer_id } = await ada.call("ask_main", { text: "Mine.", wait_seconds: 1 });
  await fake.request(1);
  const refusals = await Promise.all([
    bob.call("turn_wait", { answer_id, wait_seconds: 1 }),
    bob.call("turn_stop", { session }),
    bob.call("task_check", { task, wait_seconds: 1 }),
    bob.call("task_continue", { task, turn: 1, text: "What did she say?" }),
    bob.call("task_cancel", { task }),
  ]);
  expect(refusals.map(({ error }) => error?.code)).toEqual(Array(5).fill("user_mismatch"));
  release();
  const own = await Promise.all([ada.call("turn_wait", { answer_id }), ada.call("task_check", { task })]);
  expect(own.map(({ text }) => text)).toEqual(["2: Mine.", "2: Mine."]);
});

test("failures are tool errors that name their cause", async () => {
  const { call } = await connect();
  const { session } = await call("ask_main", { text: "Hi" });
  const as = async (key, input) => (await connect({ key })).call("ask_main", { text: "Hi", ...input });
  const failures = [
    [await call("ask_main", { text: " " }), /empty/],
    [await call("ask_main", { text: "Hi", user: "ada" }), /user/],
    [await call("ask_main", { text: "Hi", session: "a.*" }), /bad_session_id/],
    [await call("ask_careful", { text: "Hi", session }), /is with the agent/],
    [await call("turn_wait", { answer_id: "a.>" }), /unknown_answer/],
    [await call("turn_stop", { session: "a.*" }, { _meta: { "turnpike/user": "ada" } }), /bad_session_id/],
    [await call("task_submit", { worker: "clark", text: "Hi", idempotency_key: "k" }), /unknown_worker.*clerk/],
    [await call("task_check", { task: session }), /unknown_task/],
    [await as(KEYS.viewer.secret), /role_too_low/],
    [await as(KEYS.other.secret, { session }), /unknown_session/],
    [await as("poor-key"), /budget_spent/],
  ];
  fake.script = () => ({ error: { status: 400, message: "Not today." } });
  failures.push([await call("ask_main", { text: "Hi" }), /"failed".*Not today.*"session"/]);
  for (const [failure, cause] of failures) {
    expect([failure.isError, JSON.stringify(failure)]).toEqual([true, expect.stringMatching(cause)]);
  }
});

test("a task is submitted once, checked, continued once and cancelled", async () => {
  const { call } = await connect({ headers: { "x-user-id": "ada" } });
  const submit = { worker: "clerk", text: "File it.", idempotency_key: "1" };
  let release = holdAnswers();
  const { task, status } = await call("task_submit", submit);
  expect([status, (await call("task_submit", submit)).task]).toEqual(["running", task]);
  const checked = await call("task_check", { task }, { onprogress: () => release() });
  expect(checked).toEqual({ isError: false, status: "completed", text: "2: File it.", task, turn: 1 });
  expect(await stack.events(task, "sessionLabelled")).toMatchObject([{ user: "ada" }]);

  release = holdAnswers();
  for (const _ of [1, 2]) expect((await call("task_continue", { task, turn: 1, text: "More." })).turn).toBe(2);
  await fake.request(1);
  expect(await call("task_cancel", { task })).toEqual({ isError: false, status: "stopped", task, turn: 2 });
  expect(await call("task_check", { task })).toMatchObject({ isError: true, status: "stopped" });
  expect(fake.requests).toHaveLength(2);
  expect((await (await connect()).call("task_submit", submit)).task).not.toBe(task);
  await fake.request(2);
});

test("task_check shows the approval that a task waits for", async () => {
  const { call } = await connect();
  const { task } = await call("task_submit", { worker: "banker", text: "clock", idempotency_key: "2" });
  await expect.poll(() => stack.events(task, "approvalRequested"), { timeout: 30_000 }).toHaveLength(1);
  const { status, approvals } = await call("task_check", { task, wait_seconds: 1 });
  expect(status).toBe("waiting_for_approval");
  await approve(approvals[0].id);
  expect((await call("task_check", { task })).text).toBe("The clock has run.");
});

const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
const post = (body, headers = {}, method = "POST") => {
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return fetch(`${url}/mcp`, { method, body, headers: { ...usual, authorization: "Bearer app-key", ...headers } });
};

test.each([
  ["no key", PING, { authorization: "" }, 401, /Send an API key/],
  ["a wrong key", PING, { authorization: "Bearer no" }, 401, /not valid/],
  ["another origin", PING, { origin: "https://other.example.com" }, 403, /corsOrigins/],
  ["broken JSON", "{", {}, 400, /not JSON/],
  ["no message", "null", {}, 400, /JSON-RPC/],
  ["a batch", `[${PING}]`, {}, 400, /not a batch/],
  ["too many values", `{"a":[${"1,".repeat(300_000)}1]}`, {}, 413, /values/],
  ["a form", PING, { "content-type": "text/plain" }, 415, /application\/json/],
])("a request with %s gets a JSON-RPC error", async (_, body, headers, status, message) => {
  const response = await post(body, headers);
  const error = { message: expect.stringMatching(message) };
  expect([response.status, await response.json()]).toMatchObject([status, { jsonrpc: "2.0", error }]);
});

test("a listed origin may call, and there is no stream to open and no OAuth to discover", async () => {
  const { status, headers } = await post(PING, { origin: PAGE });
  expect([status, headers.get("access-control-allow-origin")]).toEqual([200, PAGE]);
  for (const method of ["GET", "DELETE"]) expect((await post(undefined, {}, method)).status).toBe(405);
  expect((await fetch(`${url}/.well-known/oauth-protected-resource/mcp`)).status).toBe(404);
});

test("the address may end in a slash", async () => {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: "Bearer app-key" } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp/`), { requestInit }));
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools).not.toEqual([]);
});
