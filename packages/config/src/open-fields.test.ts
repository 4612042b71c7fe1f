import * as fc from "fast-check";
import { expect, test } from "vitest";
import { allowanceOf, modelRefusal } from "./allowance.ts";
import { parseConfig } from "./load.ts";
import { closedFieldsIn, OPEN_AGENT_FIELDS, OPEN_PLAN_FIELDS } from "./open-fields.ts";
import { agentDefaults } from "./sections/agents.ts";

const pathsOf = (problems) => problems.map((line) => line.split(": ")[0]);
const URL = "http://judge.invalid";

test("of an agent's settings, those that name files, hosts or chats are closed", () => {
  const check = { command: "true", args: [], env: {}, url: URL, apiKey: "k", headers: {}, model: "a/b", rubric: "r" };
  expect(pathsOf(closedFieldsIn({ ...agentDefaults, check }, OPEN_AGENT_FIELDS)).sort()).toEqual([
    "channels",
    ...["apiKey", "args", "command", "env", "headers", "url"].map((key) => `check.${key}`),
    ...["default", "persona", "scope", "skills", "tools.fetchHosts"],
  ]);
});

test.each([
  [
    { shadow: { judge: { url: URL, apiKey: "k", headers: {} } } },
    ["url", "apiKey", "headers"].map((key) => `shadow.judge.${key}`),
  ],
  [{ decider: { protocol: "local", file: "weights.json" } }, ["decider"]],
  [{ regular: ["a/b", { model: "a/c", baseUrl: URL }] }, ["regular[1].baseUrl"]],
  [{ categories: { code: { when: "Code", shadow: {} } } }, ["categories.code.shadow"]],
  [{ shadow: { judge: { model: "a/b", timeoutMs: 600_001 } } }, ["shadow.judge.timeoutMs"]],
  [JSON.parse('{ "__proto__": {}, "constructor": 1 }'), ["__proto__", "constructor"]],
])("in the plan %j, %j is closed", (settings, paths) => {
  expect(pathsOf(closedFieldsIn(settings, OPEN_PLAN_FIELDS))).toEqual(paths);
});

test("a setting that a later release adds is closed, wherever it is and whatever its value", () => {
  const placesIn = (open, path = []) =>
    typeof open === "object"
      ? [path, ...Object.entries(open).flatMap(([key, inner]) => placesIn(inner, [...path, key]))]
      : [path];
  const places = [OPEN_AGENT_FIELDS, OPEN_PLAN_FIELDS].flatMap((open) =>
    placesIn(open).flatMap((path) => (path.at(-1) === "categories" ? [] : [{ open, path }])),
  );
  const property = fc.property(fc.jsonValue({ maxDepth: 2 }), fc.boolean(), (value, isInList) => {
    for (const { open, path } of places) {
      const added = { addedLater: value };
      const settings = path.reduceRight((inner, key) => ({ [key]: inner }), isInList ? [added] : added);
      expect(closedFieldsIn(settings, open), path.join(".")).toHaveLength(1);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test("by default only the operator's tenant may name a model, and a tenant's entry overrides the rest key by key", () => {
  const plain = parseConfig({});
  expect(allowanceOf(plain, "acme")).toMatchObject({ providers: [], tools: ["clock"], mcpServers: [], workers: [] });
  expect([modelRefusal(plain, "acme", "openai/gpt-4.1"), modelRefusal(plain, "default", "openai/gpt-4.1")]).toEqual([
    expect.stringContaining("does not allow"),
    undefined,
  ]);
  const config = parseConfig({
    limits: { allowance: { providers: ["openai"], maxAgents: 3 } },
    tenants: { acme: { allowance: { providers: ["ollama/llama3:8b"] } } },
  });
  expect(allowanceOf(config, "acme")).toMatchObject({ providers: ["ollama/llama3:8b"], maxAgents: 3 });
  const allowed = (tenant) =>
    [
      "openai/gpt-4.1",
      "openai2/x",
      "ollama/llama3:8b",
      "ollama/llama3",
      "openai/../files",
      "openai/a?b",
      "openai/%2e",
    ].filter((model) => !modelRefusal(config, tenant, model));
  expect([allowed("acme"), allowed("other")]).toEqual([["ollama/llama3:8b"], ["openai/gpt-4.1"]]);
  expect(() => parseConfig({ limits: { allowance: { workers: ["helper"] } } })).toThrow('unknown worker "helper"');
});

test("a misspelt setting is not reported as a forbidden one", () => {
  expect(closedFieldsIn({ promt: "", persona: [] }, OPEN_AGENT_FIELDS)).toEqual([
    'promt: unknown key "promt"; did you mean "prompt"?',
    expect.stringContaining("persona: a tenant cannot set this"),
  ]);
});
