import { hash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { wholeRequest } from "@turnpike/client/step-request";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { Status } from "@turnpike/contracts/event";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { textOf } from "@turnpike/contracts/parts";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { RequestMatch } from "@turnpike/contracts/step_request";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { SharedSessions, UserServiceDefinition } from "@turnpike/contracts/user_service";
import { expect, onTestFinished, test, vi } from "vitest";
import { codeOf } from "./src/code-of.ts";
import { CONFIG, call, RELEASES, script, viewsOf } from "./src/release.ts";
import { SdkConversation } from "./src/sdk.ts";
import { outcomeOf, Stack } from "./src/stack.ts";

test.each(globSync("*.backup", { cwd: RELEASES }))("%s reads as it did, and its sessions go on", async (file) => {
  const sample = JSON.parse(readFileSync(join(RELEASES, file.replace(/backup$/, "json")), "utf8"));
  const stack = await Stack.start({ config: CONFIG, fake: { script }, idle: true });
  onTestFinished(() => stack.stop());
  const restored = await stack.cli(["restore", join(RELEASES, file)], { env: { NATS_URL: stack.nats.url } });
  expect(restored.code, restored.stderr).toBe(0);
  await stack.up();

  // A later release may add fields.
  expect(await viewsOf(stack, sample.sessionIds)).toMatchObject(withRulesApart(sample.views));
  await expectCallsInLedger(stack, file !== "0.1.0.backup");
  await expect(stack.sessions.getTree({ sessionId: sample.erased })).rejects.toMatchObject({ code: "unknown_session" });
  const listWith = (secret) => stack.client(SessionServiceDefinition, secret).list({});
  await expect(listWith(sample.secrets.revoked)).rejects.toMatchObject({ code: "invalid_api_key" });

  expect((await outcomeOf(stack.sessions.watch({ ...sample.running, cursor: "" }))).status).toBe(Status.COMPLETED);
  // The oldest sample has none of these.
  if (sample.approval) await approve(stack, sample.approval);
  if (sample.gateway) await continueGatewaySessions(stack, sample.gateway);
  if (sample.paged) await readNextPage(stack, sample.paged);

  // That key has the role user, and began none of the sessions.
  expect((await listWith(sample.secrets.valid)).sessions).toEqual([]);
  const { sessions } = await stack.sessions.list({});
  const hosted = sessions.filter(({ agent, conversation }) => agent && conversation.channel !== "task");
  expect(hosted.length).toBeGreaterThan(5);
  for (const { id, leafId } of hosted) {
    await expectUnchecked(stack, id);
    expect((await stack.say("again", { sessionId: id })).status).toBe(Status.COMPLETED);
    expect((await stack.sessions.getTree({ sessionId: id })).nodes.map(({ parentId }) => parentId)).toContain(leafId);
  }
  // One session had saved "likes tea", whose id is a digest of that text.
  const nodes = (await Promise.all(hosted.map(({ id }) => stack.events(id, "nodeAdded")))).flat();
  const recalled = nodes.flatMap(({ recall }) => recall?.memories.map(({ id }) => id) ?? []);
  expect(recalled).toEqual([hash("sha256", "likes tea").slice(0, 10)]);
  if (sessions.some(({ conversation }) => conversation?.channel === "telegram")) await exportAndEraseChatUser(stack);
  await expectOwners(stack, sample);
});

/** The samples record no owners. The key "admin" wrote to every session but the chat's, and now comes back as a user. */
async function expectOwners(stack, sample) {
  const all = (await stack.sessions.list({})).sessions;
  await stack.configure({ ...CONFIG, keys: { admin: { secret: "owner" }, stranger: { secret: "stranger" } } });
  const { url } = await stack.serve("ingress");
  const [owner, stranger] = ["owner", "stranger"].map((key) => stack.client(SessionServiceDefinition, key, url));
  for (const { id: sessionId, name, conversation } of all) {
    // An unnamed gateway session may hold several keys' conversations.
    const isOwned = conversation.channel !== "telegram" && conversation.accountId !== "unnamed";
    const codes = await Promise.all([owner, stranger].map((client) => codeOf(client.getTree({ sessionId }))));
    expect(codes, name).toEqual([isOwned ? "ok" : "unknown_session", "unknown_session"]);
  }
  const { id } = all.find(({ name }) => name === "plain");
  expect((await owner.list({ name: "plain" })).sessions).toMatchObject([{ id, owner: "admin" }]);
  expect((await stack.client(TaskServiceDefinition, "owner", url).list({})).tasks).toHaveLength(1);
  const byName = async (client) => (await client.send({ agent: "main", session: "plain", text: "hi" })).sessionId;
  expect([(await byName(owner)) === id, (await byName(stranger)) === id]).toEqual([true, false]);
  if (!sample.gateway) return;
  const client = new SdkConversation(url, "openai-chat", "judged", {
    key: "owner",
    headers: { "x-session-id": "rated" },
  });
  await client.say("once more");
  expect(client.sessionId).toBe(sample.gateway.rated.sessionId);
}

/** These releases recorded nothing of a step's request, so a rebuilt one must not pass for exact. */
async function expectUnchecked(stack, sessionId) {
  const calls = await stack.events(sessionId, "modelCalled");
  const step = calls.find(({ stage, request, attempts }) => stage && !request && attempts[0]?.outcome === "ok")?.epoch;
  if (!step) return;
  const { head, body } = await wholeRequest(stack.sessions.getStepRequest({ sessionId, step }));
  expect(head).toMatchObject({ match: RequestMatch.UNCHECKED, reason: expect.stringContaining("did not record") });
  expect(JSON.parse(body).messages.at(-1).role).toBe("user");
}

/** The sample's one chat user was overheard in a group, and then asked there. */
async function exportAndEraseChatUser(stack) {
  const [users, user] = [stack.client(UserServiceDefinition), "telegram:1001"];
  const records = (await Array.fromAsync(users.export({ user }))).map(({ kind }) => kind);
  expect(records.map(({ $case }) => $case)).toEqual(["sharedSession", "remark", "node", "usage"]);
  expect([records[1].value.parts, records[2].value.message.parts].map(textOf)).toEqual(["overheard", "asked"]);
  expect(await users.erase({ user, sharedSessions: SharedSessions.ERASE })).toMatchObject({ sessions: 1 });
  expect((await stack.sessions.list({ user })).sessions).toEqual([]);
}

/** Earlier releases counted a rule's score, and advised on it. It is still there, under its source. */
function withRulesApart(views) {
  for (const { assessment } of views.sessions.flatMap(({ timeline }) => timeline.stages)) {
    if (assessment?.score === undefined || assessment.source !== undefined) continue;
    const source = assessment.feedback ? "person" : "rule";
    assessment.scores = [{ source, value: assessment.score }];
    if (source === "rule") delete assessment.score;
    assessment.source = source === "rule" ? "" : source;
  }
  for (const suggestion of views.report?.suggestions ?? []) delete suggestion.explanation;
  return views;
}

/** The ledger has every call that a session recorded, and the budget counts those of its period. */
async function expectCallsInLedger(stack, hadBudget) {
  const tenants = stack.client(TenantServiceDefinition);
  const sumOf = (all, field) => all.reduce((sum, one) => sum + (one?.[field] ?? 0), 0);
  // The turn that was running goes on meanwhile.
  await vi.waitFor(async () => {
    const spends = (await stack.sessions.list({})).sessions.map(({ spend }) => spend);
    const all = (await tenants.getUsage({ by: ["purpose"] })).rows;
    const { erased = [], rows } = Object.groupBy(all, ({ purpose }) => (purpose === "erased" ? "erased" : "rows"));
    // The budget had counted the one turn of the session that was erased.
    expect(sumOf(erased, "inputTokens") > 0).toBe(hadBudget);
    expect(sumOf(rows, "inputTokens")).toBe(sumOf(spends, "inputTokens"));
    expect(sumOf(rows, "usd")).toBeCloseTo(sumOf(spends, "knownCostUsd"), 9);
    const { spent } = await tenants.getBudget({});
    const [from, to] = [spent.startMs, spent.endMs - 1].map((ms) => new Date(ms).toISOString().slice(0, 10));
    expect(spent.usd).toBe((await tenants.getUsage({ from, to })).rows[0].usd);
  }, 30_000);
}

async function approve(stack, id) {
  const approvals = stack.client(ApprovalServiceDefinition);
  const waiting = (await approvals.list({})).approvals;
  expect(waiting).toMatchObject([{ id, call: { name: "clock" } }]);
  await approvals.answer({ id, approved: true });
  const { sessionId } = waiting[0];
  await expect
    .poll(() => stack.events(sessionId, "turnFinished"), { timeout: 50_000 })
    .toMatchObject([{ status: Status.COMPLETED }]);
  const { nodes } = await stack.sessions.getTree({ sessionId });
  expect(JSON.stringify(nodes.at(-1))).toMatch(/heard: .*\d{4}-\d\d-\d\d/);
}

async function continueGatewaySessions(stack, { unnamed, looping, rated }) {
  /** Sends a session's next request, and returns its stages. The new nodes must hang from the stored ones. */
  async function stagesAfter({ sessionId, history }, protocol, options, send) {
    const before = await stack.sessions.getTree({ sessionId });
    const client = Object.assign(new SdkConversation(stack.url, protocol, "judged", options), { history });
    await send(client);
    expect(client.sessionId).toBe(sessionId);
    const added = (await stack.sessions.getTree({ sessionId })).nodes.slice(before.nodes.length);
    expect(added.map(({ parentId }) => parentId)).toEqual([before.session.leafId, added[0].id]);
    const { stages } = await stack.client(EvidenceServiceDefinition).getTimeline({ sessionId });
    return stages.map(({ selection, execution }) => [selection.reason, execution.status, execution.steps]);
  }
  const named = (name) => ({ headers: { "x-session-id": name } });
  const simple = (steps) => ["simple_task", "completed", steps];

  expect(await stagesAfter(unnamed, "openai-responses", {}, (client) => client.say("again"))).toEqual(
    [1, 1, 1].map(simple),
  );
  const inLoop = { ...named("looping"), tools: ["search"] };
  expect(await stagesAfter(looping, "anthropic", inLoop, (client) => client.answer(looping.answer))).toEqual(
    [1, 2].map(simple),
  );
  expect(await stagesAfter(rated, "openai-chat", named("rated"), (client) => client.say("again"))).toEqual([
    simple(1),
    ["low_competence", "completed", 1],
  ]);
}

async function readNextPage(stack, { sessionId, next, nextText }) {
  const { text } = await stack.say(call("read_result", next), { agent: "judged", sessionId });
  expect(text).toBe(`heard: ${nextText}`);
}
