import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { Status } from "@turnpike/contracts/event";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

const asking = { model: "fake/large", tools: { allow: ["clock"], ask: ["clock"] } };
const stack = await Stack.start({
  idle: true,
  config: {
    keys: { ...KEYS, app: { secret: "app-key", sessions: "tenant" }, boss: { secret: "boss-key" } },
    agents: { main: { ...asking, approval: { by: ["key:boss"] } }, hasty: { ...asking, approval: { timeoutMs: 200 } } },
  },
});
let up = await stack.up();
afterAll(() => stack.stop());
stack.fake.script = ({ last }) => (last.role === "tool" ? `got ${last.text}` : { toolCalls: [{ name: last.text }] });

const answer = (key, request) => stack.client(ApprovalServiceDefinition, key).answer(request);

async function waitingTurn(user) {
  const accepted = await stack.sessions.send({ agent: "main", text: "clock", user });
  await expect.poll(() => stack.events(accepted.sessionId, "approvalRequested"), { timeout: 30_000 }).toHaveLength(1);
  return { accepted, id: `${accepted.sessionId}.1` };
}

async function nextCall(updates) {
  for await (const { kind } of updates) if (kind.$case === "toolCall") return kind.value;
}

test("an approval outlives a kill, and only an entitled key answers it, once", async () => {
  const { accepted, id } = await waitingTurn();
  await up.kill();
  up = await stack.up();
  const request = { id, approved: true, idempotencyKey: "once" };
  const refusals = { "app-key": "not_entitled", "viewer-key": "role_too_low", "other-key": "unknown_session" };
  for (const [key, code] of Object.entries(refusals)) {
    await expect(answer(key, { id, approved: true })).rejects.toMatchObject({ code });
  }
  expect((await stack.say("/approve 1", { sessionId: accepted.sessionId })).failure.code).toBe("not_entitled");

  for (const _ of [1, 2]) expect((await answer("boss-key", request)).text).toBe("Approved clock.");
  await expect(answer("boss-key", { id, approved: false })).rejects.toMatchObject({
    kind: "conflict",
    code: "approval_ended",
  });
  expect((await outcomeOf(stack.sessions.watch(accepted))).text).toMatch(/^got .*\d{4}-/);
  expect(await stack.events(accepted.sessionId, "toolsRequested")).toHaveLength(1);
});

test("the CLI lists and denies a call, and the model reads the comment", async () => {
  const { accepted, id } = await waitingTurn("ada");
  const listed = async () => JSON.parse((await stack.cli(["approval", "list", "--json"])).stdout);
  expect(await listed()).toMatchObject([{ id, agent: "main", call: { name: "clock" }, requester: { id: "admin" } }]);
  expect((await stack.cli(["approval", "list"])).stdout).toMatch(/ USER +REQUESTER .*\n.* main +ada +admin /);
  expect((await stack.client(ApprovalServiceDefinition, KEYS.other.secret).list({})).approvals).toEqual([]);
  expect((await stack.cli(["approval", "deny", id, "Not", "today."])).stdout).toBe("Denied clock.\n");
  expect(await listed()).toEqual([]);
  expect((await outcomeOf(stack.sessions.watch(accepted))).text).toBe(
    "got Refused: a person denied this call. Not today.",
  );
});

test("the CLI shows the characters of a call that would hide or reorder others", async () => {
  const { script } = stack.fake;
  stack.fake.script = () => ({ toolCalls: [{ name: "clock", arguments: { to: "a\u202eb\u200b" } }] });
  const { accepted, id } = await waitingTurn();
  stack.fake.script = script;
  expect((await stack.cli(["approval", "list"])).stdout).toContain('clock {"to":"a\\u{202e}b\\u{200b}"}');
  await answer(KEYS.admin.secret, { id, approved: false });
  await outcomeOf(stack.sessions.watch(accepted));
});

test("expiry is a refusal", async () => {
  expect((await stack.say("clock", { agent: "hasty" })).text).toBe("got Refused: nobody approved this call in time.");
});

test("a caller's tool is called through the watch stream, and its result may come after a restart", async () => {
  const app = () => stack.client(SessionServiceDefinition, "app-key");
  const accepted = await app().send({ agent: "main", text: "lookup", tools: [{ name: "lookup" }] });
  const { epoch, call } = await nextCall(app().watch(accepted));
  expect(call).toMatchObject({ name: "lookup", arguments: "{}" });
  await up.kill();
  up = await stack.up();

  const result = { sessionId: accepted.sessionId, epoch, callId: call.id, text: "42" };
  await expect(stack.sessions.submitToolResult(result)).rejects.toMatchObject({ code: "not_entitled" });
  await app().submitToolResult(result);
  await expect(app().submitToolResult(result)).rejects.toMatchObject({ code: "call_ended" });
  expect((await outcomeOf(app().watch(accepted))).text).toBe("got 42");
  expect((await stack.say("lookup", { sessionId: accepted.sessionId })).text).toMatch(/no tool named "lookup"/);
});

test("a file in a caller's result that no model reads is described, and fails no turn", async () => {
  const accepted = await stack.sessions.send({ agent: "main", text: "pack", tools: [{ name: "pack" }] });
  const { epoch, call } = await nextCall(stack.sessions.watch(accepted));
  const media = [{ mimeType: "application/zip", source: { $case: "data", value: Buffer.from("PK\0") } }];
  await stack.sessions.submitToolResult({ sessionId: accepted.sessionId, epoch, callId: call.id, text: "ok", media });
  expect((await outcomeOf(stack.sessions.watch(accepted))).text).toMatch(/^got ok.*it is application\/zip/s);
});

test("a caller's result is masked, and a long one is paged", async () => {
  const script = stack.fake.script;
  onTestFinished(() => {
    stack.fake.script = script;
  });
  stack.fake.script = ({ last }) => {
    if (last.role !== "tool") return { toolCalls: [{ name: "dump" }] };
    const [, page] = /left out\. To read on, call read_result with (\{.*?\})/.exec(last.text) ?? [];
    return page ? { toolCalls: [{ name: "read_result", arguments: JSON.parse(page) }] } : last.text.replaceAll(".", "");
  };
  const accepted = await stack.sessions.send({ agent: "main", text: "go", tools: [{ name: "dump" }] });
  const { sessionId } = accepted;
  const { epoch, call } = await nextCall(stack.sessions.watch(accepted));
  const text = `boss-key ${".".repeat(25_000)}hidden boss-key${".".repeat(20_000)}`;
  await stack.sessions.submitToolResult({ sessionId, epoch, callId: call.id, text });
  expect((await outcomeOf(stack.sessions.watch(accepted))).text).toBe("hidden [secret]");
  expect(JSON.stringify(await stack.events(sessionId, "nodeAdded"))).not.toContain("boss-key");
});

test("a caller's tool that is never answered times out", async () => {
  const { text } = await stack.say("slow", { tools: [{ name: "slow", timeoutMs: 200 }] });
  expect(text).toMatch(/^got .*The tool did not answer in time/);
});

test("badly declared tools are refused with the reason", async () => {
  const declare = (...tools) => stack.say("hi", { tools });
  await expect(declare({ name: "a b" })).rejects.toThrow(/not a tool's name/);
  await expect(declare({ name: "a" }, { name: "a" })).rejects.toThrow(/declared twice/);
  await expect(declare({ name: "a", parameters: "[]" })).rejects.toThrow(/"type" must be "object"/);
  expect(await declare({ name: "clock" })).toMatchObject({
    status: Status.REFUSED,
    failure: { code: "tool_name_taken" },
  });
});
