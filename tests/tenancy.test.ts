import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { People } from "@turnpike/tenancy";
import { FakeTelegram } from "@turnpike/testkit/fake-chat";
import { startFakeEmbeddings } from "@turnpike/testkit/fake-embeddings";
import { listenOnLoopback, shutDown } from "@turnpike/testkit/loopback";
import { afterAll, describe, expect, test, vi } from "vitest";
import { tokenOf } from "../packages/api/src/model-api/hosted-answer.ts";
import { ROUTES } from "../packages/sign-in/src/routes.ts";
import { modelApiRoutes } from "../services/ingress/src/http/model-api.ts";
import { apiRules, SIGN_IN_RULES } from "./src/api-rules.ts";
import { shadowedPlan } from "./src/shadows.ts";
import { Stack } from "./src/stack.ts";

const LONG_TIMEOUT = { timeout: 30_000 };
const PROTOS = join(import.meta.dirname, "../proto/turnpike/v1");
const CONSOLE = "https://turnpike.example";
const ROLES = ["viewer", "user", "admin"];
/** All that the tenant "acme" names or writes has one of these words in it. */
const WORDS = /acme|classified/i;
/** The same for the key "acme-user", which owns the sessions. */
const OWNERS_WORDS = /acme-user|classified|"ada"/i;

const keys = ["acme", "other", "default"].flatMap((tenant) =>
  ROLES.map((role) => [`${tenant}-${role}`, { secret: `${tenant}-${role}`, tenant, role }]),
);
for (const [name, settings] of Object.entries({
  peer: { role: "user" },
  service: { role: "user", sessions: "tenant" },
  unlisted: { role: "admin", agents: [], plans: [] },
})) {
  keys.push([`acme-${name}`, { secret: `acme-${name}`, tenant: "acme", ...settings }]);
}
const telegram = await new FakeTelegram().start();
const embeddings = await startFakeEmbeddings();
const judge = createServer((_, response) => response.end('{"verdict":"tie"}'));
const judgeUrl = await listenOnLoopback(judge);
const stack = await Stack.start({
  config: (fake) => ({
    providers: { fake: fake.entry(), vectors: embeddings.entry },
    embeddings: { vectors: { candidates: ["vectors/any"] } },
    gateway: { aliases: { alias: "steady" } },
    keys: Object.fromEntries(keys),
    // Nobody signs in here, so the issuer need not be a provider.
    signIn: {
      url: CONSOLE,
      issuer: judgeUrl,
      clientId: "turnpike",
      clientSecret: "sixteen letters!",
      groups: [{ group: "staff" }],
    },
    plans: {
      steady: { mode: "fixed", candidates: ["fake/large"] },
      compared: shadowedPlan("regular", { url: judgeUrl }),
    },
    agents: { main: { plan: "steady", knowledge: ["notes"], tools: { allow: ["clock"], ask: ["clock"] } } },
    knowledge: { notes: {} },
    limits: { allowance: { providers: ["fake"] } },
    workers: { helper: { agent: "main" } },
    channels: {
      telegram: { accounts: { acme: { ...telegram.entry(), tenant: "acme", allowFrom: [telegram.user(1)] } } },
    },
  }),
  fake: {
    script: ({ model, messages, last }) =>
      last.text === "time"
        ? { toolCalls: [{ name: "clock" }] }
        : [model, ...messages.map(({ text }) => text)].join(" "),
  },
});
afterAll(async () => {
  await stack.stop();
  await Promise.all([telegram.close(), embeddings.close(), shutDown(judge)]);
});

/** Reads an answer to its end. A stream that has none is read up to its tenant's last word. */
async function post(key, path, body, headers = {}) {
  const init = { method: body ? "POST" : "GET", headers: { "x-api-key": key, ...headers }, body: JSON.stringify(body) };
  const response = await fetch(stack.url + path, init);
  let text = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (/Follow|Watch/.test(path) && text.includes("last word")) break;
  }
  return { text, code: response.ok ? "ok" : codeIn(JSON.parse(text).error), headers: response.headers };
}
const codeIn = (error) => error.data?.code ?? error.code;

async function overMcp(key, method, params) {
  const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const answer = await post(key, "/mcp", { jsonrpc: "2.0", id: 1, method, params }, headers);
  if (answer.code !== "ok") return answer;
  const { result, error } = JSON.parse(/^data: (.+)$/m.exec(answer.text)[1]);
  return {
    ...answer,
    result,
    code: error || result.isError ? (result?.structuredContent?.error.code ?? "mcp_error") : "ok",
  };
}

/** Calls what a rule names. */
function call(key, name, request = {}) {
  const [first, second] = name.split(",")[0].split(" ");
  if (first === "mcp") return overMcp(key, "tools/call", { name: second, arguments: request });
  if (first === "GET") return post(key, second.replace("{id}", request.id));
  return post(key, second ?? `/api/turnpike.v1.${first}`, request);
}
const ask = async (key, method, request) => JSON.parse((await call(key, method, request)).text);
const say = (key, text, more = {}) =>
  call(key, "SessionService/Chat", { agent: "main", session: "shared name", idempotencyKey: text, text, ...more });

const PIXELS = btoa("pixels");
await say("acme-user", "classified", { user: "ada", media: [{ mimeType: "image/png", data: PIXELS }] });
const [{ id: sessionId }] = (await ask("acme-user", "SessionService/List")).sessions;
const [{ message }] = await stack.events(sessionId, "nodeAdded", "acme");
const { id: taskId } = await ask("acme-user", "TaskService/Submit", { worker: "helper", text: "classified work" });
await ask("acme-user", "TaskService/Wait", { id: taskId });
await ask("acme-admin", "KeyService/Create", { name: "spare" });
for (const [service, settings] of [
  ["PlanService", { mode: "fixed", candidates: ["fake/small"] }],
  ["AgentService", { plan: "steady", prompt: "classified" }],
]) {
  await ask("acme-admin", `${service}/SaveDraft`, { name: "mine", settings });
  await ask("acme-admin", `${service}/Publish`, { name: "mine" });
}
await ask("acme-admin", "AgentService/SaveDraft", {
  name: "mine",
  settings: { plan: "steady", prompt: "classified too" },
});
const people = new People((await stack.bus()).control, expect.unreachable);
await people.update("person:ada", () => ({ tenant: "acme", email: "ada@acme.example" }));
await people.close();
const document = "acme.md";
await ask("acme-admin", "KnowledgeService/Upload", { base: "notes", name: document, data: btoa("classified") });
for (const user of [1, 2].map((number) => telegram.user(number))) {
  telegram.say({ user, chat: telegram.direct(user), text: "classified" });
}
const [{ code: pairingCode }] = await vi.waitUntil(
  async () => (await ask("acme-admin", "ChannelService/ListPairings")).pairings,
  LONG_TIMEOUT,
);
await vi.waitUntil(async () => (await ask("acme-admin", "ChannelService/ListReplies")).replies, LONG_TIMEOUT);
const answers = {};
for (const path of ["/v1/chat/completions", "/v1/responses", "/v1/messages"]) {
  const messages = [{ role: "user", content: "classified" }];
  const prompt = path === "/v1/responses" ? { input: messages } : { messages, max_tokens: 100 };
  answers[path] = await ask("acme-user", `POST ${path}`, { model: "agent/main", ...prompt });
}
const relayed = await call("acme-user", "POST /v1/responses", { model: "compared", input: "classified" });
const relayedIn = relayed.headers.get("x-turnpike-session");
const [{ sample }] = await vi.waitUntil(
  async () => (await ask("acme-user", "PairService/ListPairs", { plan: "compared" })).pairs,
  LONG_TIMEOUT,
);
await ask("acme-user", "SessionService/GiveFeedback", { sessionId: relayedIn, feedback: { score: 1 } });
await say("acme-user", "last word");
await ask("acme-user", "SessionService/Send", { sessionId, text: "time" });
await vi.waitUntil(async () => (await ask("acme-user", "ApprovalService/List")).approvals, LONG_TIMEOUT);

const figuresOf = (key) =>
  Promise.all([
    ask(key, "ConsoleService/GetOverview"),
    ...["GetReport", "ListExamples"].map((name) => ask(key, `EvidenceService/${name}`, { plan: "steady" })),
  ]);
const [ownFigures, othersFigures] = [await figuresOf("acme-viewer"), await figuresOf("other-admin")];
for (const key of ["other-user", "default-user", "acme-peer"]) await say(key, "last word");

const addCase = () => ask("acme-service", "EvalService/AddCases", { set: "checked", sessionIds: [sessionId] });
await addCase();
const [{ id: caseId }] = (await ask("acme-service", "EvalService/ListCases", { set: "checked" })).cases;
const { id: runId } = await ask("acme-service", "EvalService/StartRun", { set: "checked", judge: "compared" });
await vi.waitUntil(async () => (await ask("acme-service", "EvalService/GetRun", { runId })).comparison, LONG_TIMEOUT);

const blob = message.parts[1].kind.value.source.value;
const rules = Object.entries(
  apiRules({
    tenant: "acme",
    sessionId,
    user: "ada",
    blob,
    taskId,
    pairingCode,
    keyName: "spare",
    document,
    pairId: sample.id,
    caseId,
    runId,
    answerIds: Object.fromEntries(Object.entries(answers).map(([path, { id }]) => [path, id])),
    gatewayResponse: { id: JSON.parse(relayed.text).id, itemId: JSON.parse(relayed.text).output[0].id },
    hostedItemId: answers["/v1/responses"].output[0].id,
    mcpAnswerId: `${sessionId}.${tokenOf("classified")}`,
  }),
);
const holdsIds = (text) => [sessionId, relayedIn, taskId, PIXELS].some((id) => text.includes(id));
const isAcmes = (text) => WORDS.test(text) || holdsIds(text);
const isOwners = (text) => OWNERS_WORDS.test(text) || holdsIds(text);

test("every method in the protos, every HTTP route and every MCP tool has a rule", async () => {
  const protos = readdirSync(PROTOS).map((name) => readFileSync(join(PROTOS, name), "utf8"));
  const methods = [...protos.join("").matchAll(/^service (\w+) \{(.*?)^\}/gms)].flatMap(([, service, body]) =>
    [...body.matchAll(/^\s*rpc (\w+)/gm)].map(([, name]) => `${service}/${name}`),
  );
  const routes = modelApiRoutes({ context: { config: () => ({}) } }).map(([route]) => route);
  const tools = (await overMcp("other-admin", "tools/list")).result.tools.map(({ name }) => `mcp ${name}`);
  const ruled = new Set(rules.map(([name]) => name.split(",")[0]));
  expect([...ruled].sort()).toEqual([...methods, ...routes, ...tools].sort());
  expect(Object.keys(SIGN_IN_RULES).sort()).toEqual([...ROUTES.keys()].sort());
});

test.each(Object.entries(SIGN_IN_RULES))("%s answers every key as it does a stranger", async (route, status) => {
  const [method, path] = route.split(" ");
  for (const key of ["guess", "acme-viewer", "acme-user", "acme-admin", "default-admin"]) {
    const headers = { authorization: `Bearer ${key}`, origin: CONSOLE, "content-type": "application/json" };
    const body = method === "POST" ? '{"code":"BBBB-BBBB","approved":true}' : undefined;
    const response = await fetch(stack.url + path, { method, headers, body, redirect: "manual" });
    expect([response.status, isAcmes(await response.text())], key).toEqual([status, false]);
  }
});

test("a tenant's figures count nothing of another's", () => {
  expect(JSON.stringify(ownFigures)).toMatch(/[1-9]/);
  expect(JSON.stringify(othersFigures)).not.toMatch(/[1-9]/);
});

describe.each(rules)("%s", (method, { needs, request, foreign = "ok", peer, shared, unlisted, shows }) => {
  test(`needs ${needs}, and gives another tenant nothing`, async () => {
    const codeFor = async (key) => (await call(key, method, request)).code;
    expect([await codeFor(""), await codeFor("guess")]).toEqual(["missing_api_key", "invalid_api_key"]);
    if (needs === "staff" || needs === "operator") {
      expect(await codeFor("acme-admin")).toBe("not_operator");
      if (needs === "operator") expect(await codeFor("default-user")).toBe("role_too_low");
      else expect(isAcmes((await call("default-viewer", method, request)).text)).toBe(false);
      return;
    }
    for (const role of ROLES.slice(0, ROLES.indexOf(needs))) expect(await codeFor(`acme-${role}`)).toBe("role_too_low");
    if (shows)
      expect(await call(`acme-${needs}`, method, request)).toSatisfy(
        ({ code, text }) => code === "ok" && isAcmes(text),
      );

    expect(await codeFor("other-admin")).toBe(foreign);
    // Only an admin of "default" is the operator. Without the tenant's name, an id is looked for in the key's own.
    const outsiders = [
      ["other-admin", request],
      ["other-admin", { ...request, tenant: "" }],
      ["default-user", request],
    ];
    for (const [key, asked] of outsiders) {
      const { code, text } = await call(key, method, asked);
      if (code === "ok") expect(text).not.toSatisfy(isAcmes);
    }
  });

  if (!ROLES.includes(needs)) return;

  test("gives another user of the tenant nothing of the owner's", async () => {
    const { code, text } = await call("acme-peer", method, request);
    if (needs === "admin") expect(code).toBe(request?.sessionId ? "unknown_session" : "role_too_low");
    else expect(code).toBe(peer ?? (foreign === "not_operator" ? "ok" : foreign));
    if (code === "ok" && !shared) expect(text).not.toSatisfy(isOwners);
    if (!shows || needs === "admin") return;
    for (const key of [...(shows === "chat" ? [] : ["acme-user"]), "acme-service", "acme-admin"]) {
      expect(await call(key, method, request), key).toSatisfy(({ code, text }) => code === "ok" && isAcmes(text));
    }
  });

  if (!unlisted) return;

  test(`is ${unlisted} for a key with empty lists`, async () => {
    expect((await call("acme-unlisted", method, request)).code).toBe(unlisted);
  });
});

test.each(["/v1/chat/completions", "/v1/responses", "/v1/messages", "/v1/messages/count_tokens"])(
  "%s needs a user, and keeps each tenant's and each user's session names and idempotency keys apart",
  async (path) => {
    for (const model of ["agent/main", "steady"]) {
      const send = (key, content) => {
        const messages = [{ role: "user", content }];
        const body = path === "/v1/responses" ? { input: messages } : { messages, max_tokens: 100 };
        const name = `${path} ${model}`;
        return post(key, path, { model, ...body }, { "x-session-id": name, "idempotency-key": name });
      };
      expect([(await send("", "hi")).code, (await send("acme-viewer", "hi")).code]).toEqual([
        "missing_api_key",
        "role_too_low",
      ]);
      const answers = [
        await send("acme-user", "classified"),
        await send("other-user", "hello"),
        await send("acme-peer", "hello"),
      ];
      expect(answers.map(({ code }) => code)).toEqual(["ok", "ok", "ok"]);
      expect(answers.map(({ text }) => isAcmes(text))).toEqual([!path.endsWith("count_tokens"), false, false]);
    }
  },
);

test("a key with empty lists is offered no model, agent or MCP tool", async () => {
  expect((await ask("acme-unlisted", "GET /v1/models")).data).toEqual([]);
  expect((await ask("acme-unlisted", "ConsoleService/GetProfile")).agents).toBeUndefined();
  expect((await overMcp("acme-unlisted", "tools/list")).result?.tools ?? []).toEqual([]);
});

test("none of those calls has changed anything of the tenant's", async () => {
  expect(await stack.events(sessionId, "messageAdmitted", "acme")).toHaveLength(3);
  expect((await ask("acme-admin", "ApprovalService/List")).approvals).toHaveLength(1);
  expect((await ask("acme-user", "TaskService/List")).tasks).toMatchObject([{ id: taskId, turn: 1 }]);
  expect((await ask("acme-admin", "ChannelService/ListPairings")).pairings).toMatchObject([{ status: "pending" }]);
  const { entries } = await ask("acme-admin", "KeyService/ListAudit");
  expect(entries.map(({ action }) => action)).toEqual([
    "user export",
    "session request",
    "eval run",
    "eval add",
    "knowledge upload",
    "agent save draft",
    "agent publish",
    "agent save draft",
    "plan publish",
    "plan save draft",
    "key create",
  ]);
  expect((await ask("acme-admin", "KeyService/List")).keys).toHaveLength(7);
  const { documents } = await ask("acme-admin", "KnowledgeService/List", { base: "notes" });
  expect(documents).toMatchObject([{ name: document }]);
});

test("the owner, a service that shares its work and an admin may do all that a user may", async () => {
  const refusals = rules.flatMap(([, { foreign }]) => (foreign?.startsWith("unknown_") ? foreign : []));
  await call("acme-user", "SessionService/Stop", { sessionId });
  for (const [method, { request, peer }] of rules.filter(([, { needs }]) => needs === "user")) {
    for (const key of [...(peer === "own_sessions_only" ? [] : ["acme-user"]), "acme-service", "acme-admin"]) {
      if (method === "EvalService/DeleteSet") await addCase();
      const { code } = await call(key, method, request);
      expect([...refusals, "role_too_low", "own_sessions_only"], `${key} ${method}`).not.toContain(code);
    }
  }
});

test("whatever only an admin may change is recorded, with who did it", async () => {
  const changes = rules.filter(
    ([method, { needs }]) => /admin|operator/.test(needs) && !/\/(List|Get|Diff|Send)/.test(method),
  );
  for (const [method, { needs, request, audit: action }] of changes) {
    const tenant = needs === "admin" ? "acme" : "default";
    await call(`${tenant}-admin`, method, request);
    const { entries } = await ask(`${tenant}-admin`, "KeyService/ListAudit", { limit: 1 });
    expect(entries, method).toMatchObject([{ tenant, action, actor: `${tenant}/${tenant}-admin` }]);
  }
});
