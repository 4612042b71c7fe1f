import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { TaskState } from "@turnpike/contracts/task";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { afterAll, beforeEach, expect, test } from "vitest";
import { KEYS, Stack } from "./src/stack.ts";
import { filesHolding } from "./src/stored.ts";

const canSandbox = spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "true"]).status === 0;
const program = {
  command: process.execPath,
  args: [join(import.meta.dirname, "../services/tool-executor/src/external/agent.fixture.ts")],
  plan: "steady",
};
const stack = await Stack.start({ idle: true });
await stack.configure({
  keys: { ...KEYS, frugal: { secret: "frugal", budget: { tokens: 1 } } },
  plans: { steady: { mode: "fixed", candidates: ["fake/small"] } },
  tools: { workspaces: join(stack.dir, "workspaces"), limits: { workspaceMb: 8 } },
  workers: {
    coder: { acp: { ...program, sandbox: { enabled: canSandbox, readOnly: [join(import.meta.dirname, "..")] } } },
    free: { acp: { ...program, sandbox: { enabled: false } } },
    odd: { acp: { ...program, mode: "yolo", sandbox: { enabled: false } } },
    missing: { acp: { command: "no-such-program", plan: "steady", sandbox: { enabled: false } } },
  },
});
let up = await stack.up();
afterAll(() => stack.stop());

const longTimeout = { timeout: 30_000 };
const tasks = () => stack.client(TaskServiceDefinition);
const submit = (text, worker = "coder") => tasks().submit({ worker, text });
const run = async (text, worker) => tasks().wait(await submit(text, worker));
const resume = async ({ id, turn }, text) => tasks().wait(await tasks().continue({ id, turn, text }));
const statusWith = async (key, path = "/v1/chat/completions") => {
  const body = JSON.stringify({ model: "agent/main", messages: [{ role: "user", content: "hi" }] });
  return (await fetch(stack.url + path, { method: "POST", headers: { "x-api-key": key }, body })).status;
};

beforeEach(() => {
  stack.fake.requests.length = 0;
  stack.fake.script = ({ model, last }) => `${model}: ${last.text}`;
});

/** A task that has sent its key to the model, and waits for the answer. */
async function stuckTask() {
  stack.fake.script = ({ last }) => (last.text === "hi" ? "hello" : { text: "", hold: new Promise(() => {}) });
  const task = await submit("key");
  await expect.poll(() => stack.fake.requests, longTimeout).toHaveLength(1);
  return { task, key: stack.fake.requests[0].last.text };
}

test.each(["coder", "free"])(
  "%s works through the gateway on its plan, and continues its own session",
  async (worker) => {
    const first = await run("model hi", worker);
    expect(first).toMatchObject({ state: TaskState.SUCCEEDED, result: "small: hi" });
    expect((await resume(first, "recall")).result).toBe("model hi;recall;");
  },
);

test.each(["coder", "free"])(
  "%s is ended when it fills its workspace, and the failure names the limit",
  async (worker) => {
    const { state, failure } = await run("fill 9000000", worker);
    expect(state).toBe(TaskState.FAILED);
    expect(failure.message).toContain("It was ended, because the workspace grew to more than its limit of 8 MiB.");
  },
);

test("its cost rolls up to the parent, and erasing the parent erases its calls", async () => {
  const { sessionId } = await stack.say("hello", { user: "user-of-coder" });
  const { id } = await tasks().wait(
    await tasks().submit({ worker: "coder", text: "model secret", parentId: sessionId }),
  );
  const evidence = stack.client(EvidenceServiceDefinition);
  const { inputTokens } = stack.fake.requests.find(({ model }) => model === "small");
  const spent = async () => (await evidence.getTimeline({ sessionId })).delegation.tasks;
  await expect.poll(spent, longTimeout).toMatchObject([{ evidenceSessionId: `${id}-calls`, spend: { inputTokens } }]);
  const { sessions } = await stack.sessions.list({ user: "user-of-coder" });
  expect(new Set(sessions.map((session) => session.id))).toEqual(new Set([sessionId, id, `${id}-calls`]));
  expect((await stack.cli(["session", "erase", sessionId])).code).toBe(0);
  // The task's key stays in the store, so it must not name the user.
  if (stack.nats.dir) await expect.poll(() => filesHolding(stack.nats.dir, "user-of-coder"), longTimeout).toEqual([]);
  await expect(evidence.getTimeline({ sessionId: `${id}-calls` })).rejects.toMatchObject({ code: "unknown_session" });
  await expect(tasks().list({ parentId: sessionId })).rejects.toMatchObject({ code: "unknown_session" });
  expect((await tasks().list({})).tasks.map((task) => task.id)).not.toContain(id);
});

test("its key reaches only its plan, and only until the task is cancelled", async () => {
  const { task, key } = await stuckTask();
  expect(await statusWith(key, "/api/turnpike.v1.SessionService/List")).toBe(403);
  expect([await statusWith(key), stack.fake.requests[1].model]).toEqual([200, "small"]);
  expect((await tasks().cancel(task)).state).toBe(TaskState.CANCELLED);
  await stack.fake.requests[0].left;
  await expect.poll(() => statusWith(key), longTimeout).toBe(401);
});

test("its calls spend the budget of the caller that gave it the task, and stop when that is spent", async () => {
  const mine = stack.client(TaskServiceDefinition, "frugal");
  const task = await mine.submit({ worker: "coder", text: "key wait" });
  await expect.poll(() => stack.fake.requests, longTimeout).toHaveLength(1);
  const budget = async () => (await stack.client(TenantServiceDefinition, "frugal").getBudget({})).caller.state;
  await expect.poll(budget, longTimeout).toBe("spent");
  expect(await statusWith(stack.fake.requests[0].last.text)).toBe(429);
  expect(stack.fake.requests).toHaveLength(1);
  expect((await mine.cancel(task)).state).toBe(TaskState.CANCELLED);
});

test("its key is masked in the result, and ends with the turn", async () => {
  expect((await run("key")).result).toBe("small: [secret]");
  await expect.poll(() => statusWith(stack.fake.requests[0].last.text), longTimeout).toBe(401);
});

test.each([
  [true, "allow_once"],
  [false, "reject_once"],
])("its permission request is an approval (approved: %s)", async (approved, result) => {
  const task = await submit("run make");
  const call = { name: "execute", arguments: '{"title":"Run it","input":{"command":"make"}}' };
  await expect.poll(() => stack.events(task.id, "approvalRequested"), longTimeout).toMatchObject([{ call }]);
  await stack.client(ApprovalServiceDefinition).answer({ id: `${task.id}.1`, approved });
  expect((await tasks().wait(task)).result).toBe(result);
});

test("a failure gives its cause, and no other kind of worker or session takes over", async () => {
  const [crashed, odd, missing] = await Promise.all([run("dance"), run("model hi", "odd"), run("model hi", "missing")]);
  expect(crashed.failure.message).toMatch(/I cannot dance/);
  expect(odd.failure.message).toMatch(/no mode "yolo". Its modes: auto, default/);
  expect(missing.failure.message).toMatch(/could not be started/);
  expect((await resume(missing, "again")).failure.message).toMatch(/no earlier session/);
  expect(stack.fake.requests).toEqual([]);
});

test.skipIf(!canSandbox)("its sandbox hides the host's files and servers", async () => {
  const ends = await Promise.all([run(`read ${stack.configFile}`), run(`get ${stack.url}/healthz`)]);
  expect(ends.map(({ result }) => result)).toEqual(["ENOENT", "ECONNREFUSED"]);
});

test("after a kill it does not run again, its key is revoked, and the task can be continued", async () => {
  const { task, key } = await stuckTask();
  await up.kill();
  up = await stack.up();
  const ended = await tasks().wait(task);
  expect(ended.failure.message).toMatch(/outcome is unknown/);
  expect(stack.fake.requests).toHaveLength(1);
  await expect.poll(() => statusWith(key), longTimeout).toBe(401);
  expect((await resume(ended, "recall")).result).toBe("key;recall;");
});
