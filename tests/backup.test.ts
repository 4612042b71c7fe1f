import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { inspectBackup, restoreBackup, takeBackup } from "@turnpike/backup";
import { wholeRequest } from "@turnpike/client/step-request";
import { AgentServiceDefinition } from "@turnpike/contracts/agent_service";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { Commit, Status } from "@turnpike/contracts/event";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { RequestMatch } from "@turnpike/contracts/step_request";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { connectBus } from "@turnpike/event-store";
import { markRestoring } from "@turnpike/nats";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { outcomeOf, Stack } from "./src/stack.ts";

const config = {
  agents: {
    main: {
      model: "fake/large",
      compaction: { enabled: false },
      tools: { allow: ["memory_*", "clock"], ask: ["clock"] },
    },
  },
  tenants: { default: { budget: { tokens: 1e9 } } },
};
const [source, target] = await Promise.all([Stack.start({ config, idle: true }), Stack.start({ config, idle: true })]);
afterAll(() => Promise.all([source.stop(), target.stop()]));

const file = join(source.dir, "turnpike.backup");
const restore = (...args) => target.cli(["restore", ...args], { env: { NATS_URL: target.nats.url } });
const call = (name, args = {}) => JSON.stringify([{ name, arguments: args }]);
const script = ({ messages }) => {
  const { role, text } = messages.at(-1);
  if (role === "user" && text.startsWith("[")) return { toolCalls: JSON.parse(text) };
  return role === "tool" ? text : `heard ${messages.filter(({ role }) => role === "user").length}`;
};
source.fake.script = (request) => (request.messages.at(-1).text === "hang" ? new Promise(() => {}) : script(request));
target.fake.script = script;

test("a backup taken in mid-work restores everything, and each open message ends once", async () => {
  const names = ["router", "turn-runner", "tool-executor", "projector", "ingress", "compaction"];
  const [, runner, executor] = await Promise.all(names.map((name) => source.serve(name)));
  // The gap that this leaves moves every later commit.
  const erased = await source.say("gone");
  await source.sessions.erase(erased);
  const media = [{ mimeType: "image/png", source: { $case: "data", value: Buffer.from("pixels") } }];
  const first = await source.say("one", { session: "done", media });
  await source.say(call("memory_save", { text: "tea, not coffee" }), { session: "done" });
  await source.say("three", { session: "done", idempotencyKey: "key" });
  const large = await source.say("large ".repeat(100_000), { session: "large" });
  const { secret } = await source.client(KeyServiceDefinition).create({ name: "made", role: "viewer" });
  for (const prompt of ["Published.", "Only a draft."]) {
    await source.client(AgentServiceDefinition).saveDraft({ name: "own", settings: { model: "fake/large", prompt } });
    if (prompt === "Published.") await source.client(AgentServiceDefinition).publish({ name: "own" });
  }
  const views = ({ sessions }) => Promise.all([first, large].map((one) => sessions.getTree(one)));
  const before = await views(source);

  const send = (text) => source.sessions.send({ agent: "main", text });
  await executor.kill();
  const open = {
    model: await send("hang"),
    approval: await send(call("clock")),
    tool: await send(call("memory_save", { text: "twice" })),
  };
  for (const [name, event] of [
    ["model", "stepStarted"],
    ["approval", "approvalRequested"],
    ["tool", "toolsRequested"],
  ]) {
    await expect.poll(() => source.events(open[name].sessionId, event), { timeout: 20_000 }).toHaveLength(1);
  }
  await runner.kill();
  open.queued = await send("queued");
  const spent = await source.client(TenantServiceDefinition).getBudget({});

  const taken = await source.cli(["backup", file, "--json"]);
  expect(JSON.parse(taken.stdout), taken.stderr).toMatchObject({ sessions: 6, blobs: 1 });
  expect(taken.stderr).toMatch(/^Backing up: \d+ of \d+$/m);
  expect((await restore(file)).code).toBe(0);
  await target.up();

  expect(await views(target)).toEqual(before);
  expect(await target.client(AgentServiceDefinition).get({ name: "own" })).toMatchObject({
    active: { number: 1, settings: { prompt: "Published." } },
    draft: { settings: { prompt: "Only a draft." } },
  });
  const rebuilt = await wholeRequest(target.sessions.getStepRequest({ sessionId: first.sessionId, step: 1 }));
  expect(rebuilt).toMatchObject({ head: { match: RequestMatch.EXACT }, body: source.fake.requests[1].raw.body });
  const { value: name } = before[0].nodes[0].message.parts[1].kind.value.source;
  expect(Buffer.from((await target.sessions.getBlob({ ...first, name })).data).toString()).toBe("pixels");
  expect((await target.say("three", { session: "done", idempotencyKey: "key" })).text).toBe("heard 3");
  expect((await target.say(call("memory_search"), { session: "done" })).text).toContain("tea, not coffee");
  expect((await target.client(SessionServiceDefinition, secret).list({})).sessions).toHaveLength(6);
  expect((await target.client(TenantServiceDefinition).getBudget({})).spent.tokens).toBeGreaterThan(spent.spent.tokens);

  await expect(outcomeOf(target.sessions.watch(open.model))).rejects.toMatchObject({ code: "bad_cursor" });
  await target.client(ApprovalServiceDefinition).answer({ id: `${open.approval.sessionId}.1`, approved: true });
  const outcomes = await Promise.all(
    Object.values(open).map((one) => outcomeOf(target.sessions.watch({ ...one, cursor: "" }))),
  );
  expect(outcomes.map(({ status }) => status)).toEqual(Array(4).fill(Status.COMPLETED));
  expect(outcomes.map(({ text }) => text)).toEqual([
    "heard 1",
    expect.stringMatching(/20\d\d/),
    expect.stringContaining("outcome is unknown"),
    "heard 1",
  ]);
  for (const { sessionId, messageId } of Object.values(open)) {
    expect(
      (await target.events(sessionId, "messageEnded")).filter((ended) => ended.messageId === messageId),
    ).toHaveLength(1);
  }
  expect((await target.say(call("memory_search"), open.tool)).text).toBe("Nothing has been saved.");
}, 120_000);

test("a log of many pulls and megabytes is copied whole, with a session erased in the middle of it left out", async () => {
  const bus = await source.bus();
  const grow = async (sessionId, commits) => {
    for (let previous = 0; commits-- > 0; ) {
      const parts = [{ kind: { $case: "text", value: randomBytes(15_000).toString("hex") } }];
      const events = [{ kind: { $case: "nodeAdded", value: { id: `n${commits}`, message: { parts } } } }];
      previous = await bus.log.append(Commit.fromPartial({ tenant: "bulk", sessionId, previous, events }));
    }
  };
  await grow("doomed", 2);
  await grow("long", 400);
  const erase = () => source.sessions.erase({ tenant: "bulk", sessionId: "doomed" });
  const chunks = [];
  for await (const chunk of takeBackup(bus, () => {})) {
    if (chunks.length === 0) await erase();
    chunks.push(chunk);
  }
  await writeFile(join(source.dir, "bulk"), chunks);

  const nats = await startTestNats();
  onTestFinished(() => nats.stop());
  const options = { url: nats.url, streamReplicas: 1, leaseMs: 1000 };
  await restoreBackup(await inspectBackup(join(source.dir, "bulk")), { ...options, replace: false, onProgress() {} });
  const { log, close } = await connectBus(options);
  onTestFinished(close);
  const eventsOf = async (from, sessionId) =>
    (await from.since({ tenant: "bulk", sessionId }, 0)).map(({ commit }) => commit.events);
  for (const sessionId of ["long", "doomed"])
    expect(await eventsOf(log, sessionId)).toEqual(await eventsOf(bus.log, sessionId));
  expect(await log.hasBefore({ tenant: "bulk", sessionId: "doomed" }, await log.lastSequence())).toBe(false);
});

test("a restore leaves a running Turnpike alone, and a backup needs the operator", async () => {
  expect((await restore(file, "--replace")).stderr).toContain("Stop every service first");
  const refused = await source.cli(["backup", "other.backup"], { env: { TURNPIKE_KEY: "other-key" } });
  expect([refused.code, existsSync(join(source.dir, "other.backup"))]).toEqual([1, false]);
});

test("a damaged or newer file is refused before anything is written", async () => {
  const good = await readFile(file);
  const flipped = Buffer.from(good);
  flipped[good.length >> 1] ^= 1;
  const newer = gunzipSync(good);
  const withoutEnd = gzipSync(newer.subarray(0, -6));
  // The length, the record's tag and length, the format's tag, and then the format.
  newer[7] = 99;
  const files = { flipped, cut: good.subarray(0, -5), withoutEnd, empty: "", newer: gzipSync(newer) };
  const data = join(source.dir, "fresh");
  const results = Object.entries(files).map(async ([name, bytes]) => {
    await writeFile(join(source.dir, name), bytes);
    const { code, stderr } = await source.cli(["restore", name, "--data", data]);
    return [code, /is damaged|backup format 99/.exec(stderr)?.[0]];
  });
  expect(await Promise.all(results)).toEqual([...Array(4).fill([1, "is damaged"]), [1, "backup format 99"]]);
  expect(existsSync(data)).toBe(false);
});

test("a data folder takes a backup once, and again only to replace it", async () => {
  const into = (...more) => source.cli(["restore", file, "--data", "local", ...more]);
  expect((await into()).stdout).toMatch(/^Restored the backup of /);
  expect((await into()).stderr).toContain("pass --replace");
  expect((await into("--replace")).code).toBe(0);
});

test("no service starts on a restore that did not finish", async () => {
  await markRestoring((await source.bus()).nats, "LOG", true);
  await expect(source.serve("router")).rejects.toThrow("Run `turnpike restore` again");
});
