import { ConsoleServiceDefinition } from "@turnpike/contracts/console_service";
import { Role } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import { afterAll, expect, test } from "vitest";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

const stack = await Stack.start({
  config: {
    plans: { relayed: { mode: "fixed", candidates: ["fake/small", "fake/large"] } },
    agents: { main: { model: "fake/large" }, relayed: { plan: "relayed" } },
  },
  fake: {
    script: ({ model, lastUserText }) => (model === "small" ? { error: { status: 401 } } : `echo: ${lastUserText}`),
  },
});
afterAll(() => stack.stop());

const api = stack.client(ConsoleServiceDefinition);
const other = stack.client(ConsoleServiceDefinition, KEYS.other.secret);

test("the page is served at every deep link under a strict policy, and the probes and APIs keep their paths", async () => {
  const [root, deep] = await Promise.all(["/", "/plans/gpt-4.1/trust"].map((path) => fetch(stack.url + path)));
  const page = await root.text();
  expect(await deep.text()).toBe(page);
  expect(deep.headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';(?!.*unsafe)/);
  const script = await fetch(stack.url + /src="([^"]+)"/.exec(page)[1]);
  expect([script.status, script.headers.get("content-type")]).toEqual([200, "text/javascript; charset=utf-8"]);

  const statusOf = async (path: string, request = {}) => (await fetch(stack.url + path, request)).status;
  expect(await (await fetch(`${stack.url}/healthz`)).text()).toBe("ok\n");
  expect(await statusOf("/assets/..%2f..%2fpackage.json")).toBe(404);
  expect(await statusOf("/chat/completions", { method: "POST" })).toBe(404);
  expect(await statusOf("/api/turnpike.v1.ConsoleService/GetProfile", { method: "POST" })).toBe(401);
});

test("the overview counts every plan, and health names a model that is cooling down", async () => {
  await stack.say("one");
  await stack.say("two", { agent: "relayed" });
  const { total, models, dayGroups } = await api.getOverview({});
  expect(total).toMatchObject({ stages: 2, relays: 1, failed: 0 });
  expect(models.filter(({ stages }) => stages).map(({ model, stages }) => [model, stages])).toEqual([
    ["fake/large", 2],
  ]);
  expect(dayGroups.reduce((sum, { stages }) => sum + stages, 0)).toBe(2);

  const { providers, queues, lag } = await api.getHealth({});
  expect(providers.models.map(({ model, problem }) => [model, problem])).toEqual([
    ["fake/large", ""],
    ["fake/small", "auth"],
  ]);
  expect(queues.map(({ name }) => name)).toEqual([
    "INBOX",
    "TOOLS",
    "COMPACTIONS",
    "ERASURES",
    "OUTBOX",
    "DOWNLOADS",
    "TIMERS",
  ]);
  expect(lag).toBeDefined();
});

test("a search takes its text literally, in names or in nodes, and pages through the matches", async () => {
  await stack.say("The order 4521 is 100% über-late", { session: "Billing_EU" });
  await Promise.all(Array.from({ length: 52 }, (_, index) => stack.say("hi", { session: `bulk-${index}` })));
  const names = async (request) => (await api.searchSessions(request)).found.map(({ session }) => session.name);

  expect(await names({ text: " billing_eu " })).toEqual(["Billing_EU"]);
  for (const text of ["%", "b_lk", "'", "\\", "\0", "order"]) expect(await names({ text }), text).toEqual([]);
  for (const text of ["ORDER 4521", "4521 ", "100% über"])
    expect(await names({ text, inNodes: true }), text).toEqual(["Billing_EU"]);
  expect(await names({ text: "billing", agent: "relayed" })).toEqual([]);
  expect(await names({ agent: "" })).toEqual([]);
  await expect(names({ text: "x".repeat(201) })).rejects.toThrow("at most 200 characters");

  const first = await api.searchSessions({ text: "bulk" });
  const second = await api.searchSessions({ text: "bulk", pageToken: first.nextPageToken });
  expect(new Set([...first.found, ...second.found].map(({ session }) => session.id)).size).toBe(52);
  expect([first.found[0].snippet, second.found.length, second.nextPageToken]).toEqual(["hi", 2, ""]);
});

test("a session is read a part at a time, and only by its tenant", async () => {
  const { sessionId } = await stack.say("first", { session: "parts" });
  for (const text of ["second", "third"]) await stack.say(text, { session: "parts" });
  await outcomeOf(stack.sessions.watch(await stack.sessions.edit({ sessionId, nodeId: "n3", text: "instead" })));

  const { ids, parents } = await api.getOutline({ sessionId });
  expect([ids.join(), parents]).toEqual(["n1,n2,n3,n4,n5,n6,n7,n8", [-1, 0, 1, 2, 3, 4, 1, 6]]);
  const { nodes } = await api.getNodes({ sessionId, nodeIds: ["n7", "n3", "absent"] });
  expect(nodes.map(({ message }) => message)).toEqual(
    ["second", "instead"].map((text) => ({ role: Role.USER, parts: [textPart(text)] })),
  );
  const stagesAt = async (...nodeIds: string[]) =>
    (await api.getStages({ sessionId, nodeIds })).stages.map(({ stage }) => stage);
  expect([await stagesAt("n1"), await stagesAt("n8"), await stagesAt()]).toEqual([[1], [4], []]);
  await expect(stagesAt(...Array(501).fill("n1"))).rejects.toThrow("at most 500 nodes");
  expect(await api.getActivity({ sessionId })).toMatchObject({
    doing: "",
    context: { budgetTokens: 200_000 - 8192, historyMessages: 4, maxHistoryMessages: 100, summaryAt: 0.85 },
  });

  for (const method of ["getOutline", "getNodes", "getStages", "getActivity"]) {
    await expect(other[method]({ sessionId, nodeIds: ["n1"] }), method).rejects.toMatchObject({
      code: "unknown_session",
    });
  }
  expect((await other.searchSessions({ text: "first", inNodes: true })).found).toEqual([]);
  expect((await other.getOverview({})).total.stages).toBe(0);
  expect(await other.getProfile({})).toMatchObject({ key: "other", tenant: "other", models: [], deciders: ["local"] });
  await expect(other.getHealth({})).rejects.toMatchObject({ kind: "forbidden" });
});
