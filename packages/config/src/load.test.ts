import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig, parseConfig } from "./load.ts";

const providers = { acme: { protocol: "openai-chat", baseUrl: "http://127.0.0.1:9000/v1" } };

function saved(text) {
  const dir = mkdtempSync(join(tmpdir(), "turnpike-config-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  writeFileSync(join(dir, "turnpike.json5"), text);
  return join(dir, "turnpike.json5");
}

test("an agent gets the documented defaults, and its model becomes a plan of one", () => {
  const { agents } = parseConfig({ providers, agents: { a: { model: { provider: "acme", name: "org/m:7b" } } } });
  expect(agents.a).toMatchObject({
    plan: "acme/org/m:7b",
    maxSteps: 50,
    history: { dm: { maxMessages: 100, maxTokens: 32000 }, group: { maxMessages: 30, maxTokens: 8000 } },
    compaction: { enabled: true, threshold: 0.85, summaryMaxTokens: 1024, preserveRecent: 10 },
  });
});

test.each([
  [{ agent: {} }, 'unknown key "agent"; did you mean "agents"?'],
  [{ agents: { a: { model: "acme/m", promt: "" } } }, 'agents.a: unknown key "promt"; did you mean "prompt"?'],
  [{ agents: { a: { plan: "auto" } } }, 'agents.a.plan: unknown plan "auto"; none is configured'],
  [{ agents: { a: {} } }, 'agents.a: give either "plan" or "model"'],
  [{ agents: { a: { model: "acne/m" } } }, 'agents.a.model: unknown provider "acne"'],
  [{ agents: { "a.b": { model: "acme/m" } } }, "a name has up to 64 letters"],
  [{ keys: { k: { secret: "s", tenant: "a.>" } } }, "keys.k.tenant: a name has up to 64 letters"],
  [{ keys: { k: { secret: "s" }, l: { secret: "s" } } }, 'keys.l.secret: is also the secret of "k"'],
  [{ keys: { k: { secret: "${NOPE}" } } }, "keys.k.secret: the environment variable NOPE is not set"],
])("%j is refused with its cause", (written, message) => {
  expect(() => parseConfig({ providers, ...written })).toThrow(message);
});

test.each([
  ["in Latin-1", Buffer.from('{ agents: { a: { model: "scripted/small", prompt: "café" } } }', "latin1"), /utf-8/],
  ["with a section twice", "{ agents: {}, agents: {} }", /"agents" stands twice/],
])("a file %s is refused, not misread", async (_, content, cause) => {
  await expect(loadConfig(saved(content), {})).rejects.toThrow(cause);
});

test("a variable's value stays text, and $$ escapes one", () => {
  const { keys } = parseConfig({ keys: { k: { secret: "${S} $${S}" } } }, { S: '"}, $& ${T}' });
  expect(keys.k.secret).toBe('"}, $& ${T} ${S}');
});

test("a name that objects inherit is not an entry", () => {
  expect(parseConfig({}).agents.constructor).toBeUndefined();
});

test("a file with a BOM, CRLF and comments reads like a clean one", async () => {
  const config = await loadConfig(saved("\uFEFF// keys\r\n{\r\n\r\n  keys: { k: { secret: 's', }, },\r\n}\r\n"), {});
  expect(config).toEqual(parseConfig({ keys: { k: { secret: "s" } } }));
});

test("a syntax error names the file and the line", async () => {
  await expect(loadConfig(saved("{\n  keys: {,\n}"), {})).rejects.toThrow(/turnpike\.json5: .* at 2:10/);
});

test("a file in UTF-16 is read by its byte order mark", async () => {
  const text = '\ufeff{ agents: { a: { model: "scripted/small", prompt: "café" } } }\r\n';
  for (const bytes of [Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
    expect((await loadConfig(saved(bytes), {})).agents.a.prompt).toBe("café");
  }
});
