import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { People } from "@turnpike/tenancy";
import { FakeTelegram } from "@turnpike/testkit/fake-chat";
import { afterAll, describe, expect, test, vi } from "vitest";
import { apiRules } from "./src/api-rules.ts";
import { Stack } from "./src/stack.ts";

const LONG_TIMEOUT = { timeout: 30_000 };
const PROTOS = join(import.meta.dirname, "../proto/turnpike/v1");
const ROLES = ["viewer", "user", "admin"];
/** All that the tenant "acme" names or writes has one of these words in it. */
const WORDS = /acme|classified/i;

const keys = ["acme", "other", "default"].flatMap((tenant) =>
  ROLES.map((role) => [`${tenant}-${role}`, { secret: `${tenant}-${role}`, tenant, role }]),
);
const telegram = await new FakeTelegram().start();
const stack = await Stack.start({
  config: {
    keys: Object.fromEntries(keys),
    plans: { steady: { mode: "fixed", candidates: ["fake/large"] } },
    agents: { main: { plan: "steady", tools: { allow: ["clock"], ask: ["clock"] } } },
    knowledge: { notes: {} },
    workers: { helper: { agent: "main" } },
    channels: {
      telegram: { accounts: { acme: { ...telegram.entry(), tenant: "acme", allowFrom: [telegram.user(1)] } } },
    },
  },
  fake: {
    script: ({ messages, last }) =>
      last.text === "time" ? { toolCalls: [{ name: "clock" }] } : messages.map(({ text }) => text).join(" "),
  },
});
afterAll(async () => {
  await stack.stop();
  await telegram.close();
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
  return { text, code: response.ok ? "ok" : JSON.parse(text).error.code, headers: response.headers };
}
const call = (key, method, request = {}) => post(key, `/api/turnpike.v1.${method}`, request);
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
await say("acme-user", "last word");
await ask("acme-user", "SessionService/Send", { sessionId, text: "time" });
await vi.waitUntil(async () => (await ask("acme-user", "ApprovalService/List")).approvals, LONG_TIMEOUT);

const figuresOf = (key) =>
  Promise.all([
    ask(key, "ConsoleService/GetOverview"),
    ...["GetReport", "ListExamples"].map((name) => ask(key, `EvidenceService/${name}`, { plan: "steady" })),
  ]);
const [ownFigures, othersFigures] = [await figuresOf("acme-viewer"), await figuresOf("other-admin")];
for (const key of ["other-user", "default-user"]) await say(key, "last word");

const blob = message.parts[1].kind.value.source.value;
const rules = Object.entries(
  apiRules({ tenant: "acme", sessionId, user: "ada", blob, taskId, pairingCode, keyName: "spare", document }),
);
const isAcmes = (text) => WORDS.test(text) || [sessionId, taskId, PIXELS].some((id) => text.includes(id));

test("every method in the protos has a rule", () => {
  const protos = readdirSync(PROTOS).map((name) => readFileSync(join(PROTOS, name), "utf8"));
  const methods = [...protos.join("").matchAll(/^service (\w+) \{(.*?)^\}/gms)].flatMap(([, service, body]) =>
    [...body.matchAll(/^\s*rpc (\w+)/gm)].map(([, name]) => `${service}/${name}`),
  );
  expect(rules.map(([method]) => method).sort()).toEqual(methods.sort());
});

test("a tenant's figures count nothing of another's", () => {
  expect(JSON.stringify(ownFigures)).toMatch(/[1-9]/);
  expect(JSON.stringify(othersFigures)).not.toMatch(/[1-9]/);
});

describe.each(rules)("%s", (method, { needs, request, foreign = "ok", shows }) => {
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
});

test.each(["/v1/chat/completions", "/v1/responses", "/v1/messages", "/v1/messages/count_tokens"])(
  "%s needs a user, and keeps each tenant's session names and idempotency keys apart",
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
      const answers = [await send("acme-user", "classified"), await send("other-user", "hello")];
      expect(answers.map(({ code }) => code)).toEqual(["ok", "ok"]);
      expect(answers.map(({ text }) => isAcmes(text))).toEqual([!path.endsWith("count_tokens"), false]);
    }
  },
);

test("the list of models needs a key", async () => {
  expect([(await post("", "/v1/models")).code, (await post("other-viewer", "/v1/models")).code]).toEqual([
    "missing_api_key",
    "ok",
  ]);
});

test("none of those calls has changed anything of the tenant's", async () => {
  expect(await stack.events(sessionId, "messageAdmitted", "acme")).toHaveLength(3);
  expect((await ask("acme-admin", "ApprovalService/List")).approvals).toHaveLength(1);
  expect((await ask("acme-admin", "TaskService/List")).tasks).toMatchObject([{ id: taskId, turn: 1 }]);
  expect((await ask("acme-admin", "ChannelService/ListPairings")).pairings).toMatchObject([{ status: "pending" }]);
  const { entries } = await ask("acme-admin", "KeyService/ListAudit");
  expect(entries.map(({ action }) => action)).toEqual(["user export", "knowledge upload", "key create"]);
  expect((await ask("acme-admin", "KeyService/List")).keys).toHaveLength(4);
  const { documents } = await ask("acme-admin", "KnowledgeService/List", { base: "notes" });
  expect(documents).toMatchObject([{ name: document }]);
});

test("whatever only an admin may change is recorded, with who did it", async () => {
  const changes = rules.filter(([method, { needs }]) => /admin|operator/.test(needs) && !method.includes("/List"));
  for (const [method, { needs, request, audit: action }] of changes) {
    const tenant = needs === "admin" ? "acme" : "default";
    await call(`${tenant}-admin`, method, request);
    const { entries } = await ask(`${tenant}-admin`, "KeyService/ListAudit", { limit: 1 });
    expect(entries, method).toMatchObject([{ tenant, action, actor: `${tenant}/${tenant}-admin` }]);
  }
});
