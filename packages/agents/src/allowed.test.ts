import { agentDefaults, matchesTool, parseConfig } from "@turnpike/config";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { narrowed, refusalsOf } from "./allowed.ts";
import { resolvedOwn } from "./resolved.ts";

const toolName = fc.stringMatching(/^[ab]{1,3}$/);
const patterns = fc.array(fc.oneof(toolName, fc.stringMatching(/^[ab]{0,2}\*$/)), { maxLength: 3 });

test("an agent keeps exactly the tools that both it and the allowance have, and loses none unless it is told", () => {
  const property = fc.property(patterns, patterns, toolName, (allow, tools, name) => {
    const config = parseConfig({ limits: { allowance: { tools } } });
    const agent = { ...agentDefaults, tools: { ...agentDefaults.tools, allow } };
    const isKept = matchesTool(narrowed(config, "acme", agent).tools.allow, name);
    expect(isKept).toBe(matchesTool(allow, name) && matchesTool(tools, name));
    if (refusalsOf(config, "acme", agent).length === 0) expect(isKept).toBe(matchesTool(allow, name));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("every other name outside the allowance is refused, and is taken from a version that already has it", () => {
  const config = parseConfig({
    knowledge: { open: {}, closed: {} },
    limits: { plans: ["cheap"], allowance: { providers: ["groq"], knowledge: ["open"] } },
  });
  const agent = {
    ...agentDefaults,
    plan: "dear",
    models: ["groq/a", "openai/a", "acme:cheap"],
    knowledge: ["open", "closed"],
    workers: ["helper"],
    check: { model: "openai/b", rubric: "Right?" },
    compaction: { ...agentDefaults.compaction, model: "openai/c" },
  };
  const paths = refusalsOf(config, "acme", agent).map((line) => line.split(":")[0]);
  expect(paths).toEqual(["plan", "check.model", "compaction.model", "models", "knowledge", "workers"]);
  expect(narrowed(config, "acme", agent)).toMatchObject({
    models: ["groq/a", "acme:cheap"],
    knowledge: ["open"],
    workers: [],
  });
});

test("a draft cannot run with a check that names anything but an allowed model, or with a very long list", () => {
  const config = parseConfig({ limits: { allowance: { providers: ["groq"] } } });
  const faultOf = (more) =>
    resolvedOwn(config, "acme", { id: "a", ref: {} }, { settings: { plan: "shared", ...more }, ownPlans: [] }).fault;
  const checks = ["groq/a", "openai/a", "openai_", "other:auto"].map((model) => ({ model, rubric: "Right?" }));
  expect(checks.map((check) => faultOf({ check })?.code)).toEqual([undefined, ...Array(3).fill("not_allowed")]);
  expect(faultOf({ workers: Array(201).fill("w") }).message).toContain("at most 200 items");
});
