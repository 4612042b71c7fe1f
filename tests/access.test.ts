import { describeGrant } from "@turnpike/client/limits";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { Status } from "@turnpike/contracts/event";
import { EventServiceDefinition } from "@turnpike/contracts/event_service";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { KnowledgeServiceDefinition } from "@turnpike/contracts/knowledge_service";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { RouteServiceDefinition } from "@turnpike/contracts/route";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { FakeTelegram } from "@turnpike/testkit/fake-chat";
import { afterAll, describe, expect, test } from "vitest";
import { codeOf } from "./src/code-of.ts";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

// tenancy.test.ts holds each method against each kind of caller. These are the cases that take several calls.

const users = {
  alice: {},
  bob: {},
  approver: {},
  one: { sessions: "tenant" },
  two: { sessions: "tenant" },
  narrow: { agents: ["main"], plans: ["cheap"] },
  lead: { role: "admin", agents: ["main"], plans: ["cheap"], budget: { usd: 100 } },
  guest: { tenant: "small", agents: ["main", "careful"] },
};
const telegram = await new FakeTelegram().start();
const fixed = (model) => ({ mode: "fixed", candidates: [model] });
const stack = await Stack.start({
  config: {
    keys: {
      ...KEYS,
      ...Object.fromEntries(Object.entries(users).map(([name, key]) => [name, { secret: name, ...key }])),
    },
    tenants: { small: { agents: ["main"], plans: ["cheap"] } },
    plans: { cheap: fixed("fake/small"), dear: fixed("fake/large") },
    gateway: { aliases: { mini: "cheap", maxi: "dear" } },
    knowledge: { open: {}, payroll: {} },
    agents: {
      main: { model: "fake/large", models: ["cheap", "dear"], tools: { allow: ["memory_*"] }, workers: ["clerk"] },
      careful: {
        model: "fake/large",
        default: true,
        knowledge: ["payroll"],
        tools: { allow: ["clock"], ask: ["clock"] },
        approval: { by: ["key:approver"] },
      },
      clerk: { model: "fake/small" },
    },
    workers: { clerk: { agent: "clerk" } },
    channels: { telegram: { ...telegram.entry(), tenant: "small", allowFrom: [telegram.user(1)] } },
  },
  fake: {
    script: ({ last, messages }) =>
      last.role === "user" && last.text.startsWith("{")
        ? { toolCalls: [JSON.parse(last.text)] }
        : messages.flatMap(({ role, text }) => (role === "user" || role === "tool" ? text : [])).join("|"),
  },
});
const first = stack.url;
// This replica has seen none of the sessions, and cannot reach the projections.
const { url: withoutPostgres } = await stack.serve("ingress", { DATABASE_URL: `${stack.databaseUrl}_missing` });
stack.url = first;
afterAll(() => Promise.all([stack.stop(), telegram.close()]));

const ADMIN = KEYS.admin.secret;
const sessions = (key, url) => stack.client(SessionServiceDefinition, key, url);
const tasks = (key) => stack.client(TaskServiceDefinition, key);
const keys = (key = ADMIN) => stack.client(KeyServiceDefinition, key);
const say = (key, text, more = {}, url = first) =>
  outcomeOf(sessions(key, url).chat({ agent: "main", text, commands: true, ...more }));
const tool = (name, given = {}) => JSON.stringify({ name, arguments: given });
const http = (key, path, body, headers = {}) =>
  fetch(first + path, {
    method: body ? "POST" : "GET",
    headers: { "x-api-key": key, ...headers },
    body: JSON.stringify(body),
  });

// It takes seconds to give up, so it runs beside the tests.
const listWithoutPostgres = codeOf(sessions("alice", withoutPostgres).list({}));

describe("a user's sessions", () => {
  test("one name is a session for each user, and one for all who share their work", async () => {
    const texts = [];
    for (const key of ["alice", "bob", "one", "two", ADMIN, "alice"])
      texts.push((await say(key, key, { session: "s" })).text);
    expect(texts).toEqual(["alice", "bob", "one", "one|two", "one|two|admin-key", "alice|alice"]);

    const listed = (await sessions("alice").list({ name: "s" })).sessions;
    expect(listed).toMatchObject([{ owner: "alice", turns: 2 }]);
    expect((await stack.sessions.list({ name: "s" })).sessions).toHaveLength(3);
    const { sessionId } = await say("alice", "hi", { agent: "careful", session: "routed" });
    const route = await stack.client(RouteServiceDefinition, "alice").explain({ conversation: { peerId: "routed" } });
    expect(route.sessionId).toBe(sessionId);
  });

  test("on the gateway too, and a client's own session id is no way in", async () => {
    const body = { model: "cheap", messages: [{ role: "user", content: "hello" }] };
    const ids = [];
    for (const key of ["alice", "bob", "alice"]) {
      const response = await http(key, "/v1/chat/completions", body, { "session-id": "same" });
      ids.push([response.headers.get("x-turnpike-session"), await response.text()][0]);
    }
    expect([ids[0] === ids[1], ids[0] === ids[2]]).toEqual([false, true]);
    expect(await codeOf(sessions("bob").giveFeedback({ sessionId: ids[0], feedback: { score: 0 } }))).toBe(
      "unknown_session",
    );
  });

  test("another's session is refused as one that does not exist, also without Postgres", async () => {
    const { sessionId } = await say("alice", "mine", { session: "offline" });
    const refusalOf = (id) =>
      say("bob", "yours?", { sessionId: id }, withoutPostgres).catch(({ code, message }) => [
        code,
        message.replace(id, ""),
      ]);
    expect(await refusalOf(sessionId)).toEqual(await refusalOf("0".repeat(32)));
    expect((await say("alice", "by id", { sessionId }, withoutPostgres)).text).toBe("mine|by id");
    expect((await say("alice", "by name", { session: "offline" }, withoutPostgres)).text).toBe("mine|by id|by name");
  });

  test("a session is its sender's before any commit, and stays so when an admin writes there", async () => {
    const { sessionId } = await sessions("alice").send({ agent: "main", text: "new" });
    const codes = await Promise.all(
      ["bob", "alice"].map((key) => codeOf(sessions(key, withoutPostgres).stop({ sessionId }))),
    );
    expect(codes).toEqual(["unknown_session", "ok"]);
    await say(ADMIN, "from the admin", { sessionId });
    expect((await sessions("alice").getTree({ sessionId })).session.owner).toBe("alice");
  });

  test("a key that stops sharing keeps the sessions that it began, by name too", async () => {
    const { secret } = await keys().create({ name: "changing", limits: { sessions: "tenant" } });
    await say(secret, "began", { session: "began" });
    await say("one", "joined", { session: "joined" });
    await say(secret, "too", { session: "joined" });
    await keys().setLimits({ name: "changing" });
    expect((await say(secret, "again", { session: "began" })).text).toBe("began|again");
    expect((await say(secret, "again", { session: "joined" })).text).toBe("again");
  });

  test("naming another key's end user reads none of their memories, which go with their session", async () => {
    const found = async (key, more) => (await say(key, tool("memory_search"), { user: "ada", ...more })).text;
    const { sessionId } = await say("alice", tool("memory_save", { text: "likes tea" }), { user: "ada" });
    await say("one", tool("memory_save", { text: "likes jam" }), { user: "ada" });
    expect(await found("alice")).toSatisfy((text) => text.includes("tea") && !text.includes("jam"));
    expect(await found("two")).toSatisfy((text) => text.includes("jam") && !text.includes("tea"));
    expect(await found("bob")).toContain("Nothing has been saved.");

    // Neither does a session that is not private, nor a private one whose user an admin names.
    const { secret } = await keys().create({ name: "demoted", limits: { sessions: "tenant" } });
    const [shared, bobs] = [await say(secret, "hi"), await say("bob", "hi")];
    await keys().setLimits({ name: "demoted" });
    expect(await found(secret, { sessionId: shared.sessionId })).toContain("Nothing has been saved.");
    expect(await found(ADMIN, { sessionId: bobs.sessionId })).toContain("Nothing has been saved.");

    expect(await stack.sessions.erase({ sessionId })).toMatchObject({ memories: 1 });
  });

  test("a follow gets only the user's own events, its erasures included", async () => {
    const events = stack.client(EventServiceDefinition, "alice");
    const earlier = await say("alice", "before");
    const { cursor } = await (async () => {
      for await (const start of events.follow({ cursor: "now" })) return start;
    })();
    await stack.sessions.erase(await say("bob", "his"));
    await stack.sessions.erase(earlier);
    const last = await say("alice", "last");
    const seen = [];
    for await (const {
      sessionId,
      events: [{ kind }],
    } of events.follow({ cursor })) {
      seen.push([sessionId, kind.$case]);
      if (sessionId === last.sessionId) break;
    }
    expect(seen).toEqual([
      [earlier.sessionId, "sessionErased"],
      [last.sessionId, "sessionCreated"],
    ]);
  });

  test("an open follow is told nothing more as soon as its key stops sharing", async () => {
    const { secret } = await keys().create({ name: "mirror", limits: { sessions: "tenant" } });
    const events = stack.client(EventServiceDefinition, secret).follow({ cursor: "now" })[Symbol.asyncIterator]();
    await events.next();
    await keys().setLimits({ name: "mirror" });
    const others = await say("bob", "his");
    const seen = [];
    const rest = async () => {
      for await (const { sessionId } of events) seen.push(sessionId);
    };
    expect(await codeOf(rest())).toBe("access_changed");
    expect(seen).not.toContain(others.sessionId);
  });

  test("a task is its parent's owner's, and two users' idempotency keys make two tasks", async () => {
    const { sessionId } = await say("narrow", tool("task_submit", { worker: "clerk", text: "delegated" }));
    await expect.poll(async () => (await tasks("narrow").list({})).tasks).toHaveLength(1);
    const [{ id, parentId }] = (await tasks("narrow").list({})).tasks;
    expect([parentId, await codeOf(tasks("narrow").wait({ id })), await codeOf(tasks("bob").get({ id }))]).toEqual([
      sessionId,
      "ok",
      "unknown_task",
    ]);
    // The agent may delegate to its worker, which the key itself may not use.
    expect(await codeOf(tasks("narrow").submit({ worker: "clerk", text: "direct" }))).toBe("agent_not_allowed");

    const ids = [];
    for (const key of ["alice", "bob"])
      ids.push((await tasks(key).submit({ worker: "clerk", text: key, idempotencyKey: "k" })).id);
    expect(ids[0]).not.toBe(ids[1]);
  });

  test("a key that an agent names as its approver answers in anybody's session, and reads no more", async () => {
    const approvals = (key) => stack.client(ApprovalServiceDefinition, key);
    const sent = await sessions("alice").send({ agent: "careful", text: tool("clock") });
    await expect.poll(async () => (await approvals("approver").list({})).approvals).toHaveLength(1);
    expect((await approvals("bob").list({})).approvals).toEqual([]);
    await approvals("approver").answer({ id: `${sent.sessionId}.1`, approved: true });
    expect((await outcomeOf(sessions("alice").watch(sent))).status).toBe(Status.COMPLETED);
    expect(await codeOf(sessions("approver").getTree(sent))).toBe("unknown_session");
  });
});

describe("lists of agents and plans", () => {
  test.each(["narrow", "guest"])("%s is offered only what is on its list and its tenant's", async (key) => {
    const { data } = await (await http(key, "/v1/models")).json();
    expect(data.map(({ id }) => id)).toEqual(["cheap", "mini", "agent/main"]);
    expect((await stack.client(PlanServiceDefinition, key).list({})).plans).toMatchObject([{ name: "cheap" }]);
    expect((await say(key, "/model")).text).toContain("Choose from: cheap, default.");
    expect((await say(key, "/model dear")).failure.code).toBe("bad_command");
    // The bindings would choose the default agent.
    expect(await codeOf(say(key, "hi", { agent: "" }))).toBe("agent_not_allowed");
    const listOf = (base) => codeOf(stack.client(KnowledgeServiceDefinition, key).list({ base }));
    expect([await listOf("open"), await listOf("payroll")]).toEqual(["ok", "agent_not_allowed"]);
  });

  test("a plan that somebody else chose for a session is refused until the key leaves it", async () => {
    const { sessionId, nodeId } = await say("narrow", "hi");
    await say(ADMIN, "/model dear", { sessionId });
    const again = async () =>
      outcomeOf(sessions("narrow").watch(await sessions("narrow").regenerate({ sessionId, nodeId })));
    const refused = [
      await say("narrow", "hi", { sessionId }),
      await say("narrow", "/btw why?", { sessionId }),
      await again(),
    ];
    expect(refused.map(({ failure }) => failure.code)).toEqual(Array(3).fill("plan_not_allowed"));
    await say("narrow", "/model default", { sessionId });
    expect((await again()).status).toBe(Status.COMPLETED);
  });

  test("a tenant's list holds in its chats", async () => {
    const user = telegram.user(1);
    telegram.say({ user, chat: telegram.direct(user), text: "hi" });
    const { text } = await telegram.until(() => telegram.sentTo(telegram.direct(user))[0]);
    expect(text).toContain("may not use the agent");
  });
});

describe("a key's limits", () => {
  test("an admin with limits hands them on, and can get no wider key", async () => {
    const lead = keys("lead");
    const { key } = await lead.create({ name: "junior", role: "admin", limits: { plans: { names: [] } } });
    expect(key.limits).toMatchObject({ budget: { usd: 100 }, agents: { names: ["main"] }, plans: { names: [] } });
    await keys().create({ name: "wide" });
    const attempts = [
      lead.create({ name: "a", limits: { agents: { names: ["careful"] } } }),
      lead.create({ name: "b", limits: { budget: { usd: 100, per: "day" } } }),
      lead.setLimits({ name: "junior", limits: { plans: { names: ["dear"] } } }),
      lead.rotate({ name: "wide" }),
      // This must not take the key's other agents and plans away without being asked to.
      lead.setLimits({ name: "wide", limits: { budget: { usd: 1 } } }),
    ];
    expect(await Promise.all(attempts.map(codeOf))).toEqual(Array(5).fill("wider_than_caller"));
  });

  test("a list is refused if it names something that does not exist, or an alias", async () => {
    const create = (limits) => keys().create({ name: "typo", limits });
    await expect(create({ agents: { names: ["mian"] } })).rejects.toThrow('did you mean "main"?');
    await expect(create({ plans: { names: ["mini"] } })).rejects.toThrow('List its plan "cheap"');
  });

  test("the CLI sets limits, changes some, and gives a new secret that keeps the key's sessions", async () => {
    const cli = async (line) => (await stack.cli(line.split(" "))).stdout.trim();
    const secret = await cli("key create dev --budget-usd 50 --budget-per day --agents main,careful --plans cheap");
    const { sessionId } = await say(secret, "/status", { agent: "careful" });
    await cli("key limit dev --budget-usd 20 --agents main --clear plans");
    expect(await codeOf(say(secret, "/status", { sessionId }))).toBe("agent_not_allowed");
    const [renewed, listed] = await Promise.all([cli("key rotate dev"), cli("key list")]);
    expect(listed).toMatch(/^default +dev .* \$20\.00 a day; agents main$/m);
    expect(listed).toMatch(/^default +narrow .* agents main; plans cheap$/m);
    const read = (key) => codeOf(sessions(key).getTree({ sessionId }));
    expect([await read(secret), await read(renewed)]).toEqual(["invalid_api_key", "ok"]);
    const entries = JSON.parse(await cli("audit --target DEV --action key --limit 2 --json"));
    expect(entries.map(({ action }) => action)).toEqual(["key rotate", "key limit"]);
    expect(describeGrant(entries[1])).toBe("$20.00 a day; agents main");
  });
});

test("the replica without Postgres could indeed list nothing", async () => {
  expect(await listWithoutPostgres).not.toBe("ok");
});
