import { agentDefaults } from "@turnpike/config";
import type { AgentVersion } from "@turnpike/contracts/agent";
import type { Change } from "@turnpike/contracts/plan_service";
import { parseOwnAgent } from "./resolved.ts";

type Content = Pick<AgentVersion, "settings" | "source" | "files" | "ownPlans">;
type Line = [path: string, value: string];

/**
 * Lists every value that differs between two versions, under the name that it has in the config file. Defaults are
 * filled in first, so writing one down is no change. A first version is compared with the defaults.
 */
export function changesOf(from: Content | undefined, to: Content): Change[] {
  const old = new Map(from ? linesOf(from) : flattened({ ...agentDefaults, plan: "" }, ""));
  const next = new Map(linesOf(to));
  return [...new Set([...next.keys(), ...old.keys()])].flatMap((path) => {
    const [before, after] = [old.get(path) ?? "", next.get(path) ?? ""];
    return before === after ? [] : { path, before, after };
  });
}

function linesOf({ settings: stored, source, files, ownPlans }: Content): Line[] {
  const settings = source === "file" ? stored : parseOwnAgent(stored).settings;
  const { plan = "", models = [], ...rest } = { ...agentDefaults, ...settings };
  const describe = (name: string) => (ownPlans.includes(name) ? `${name} (the tenant's own)` : name);
  return [
    [plan.includes("/") ? "model" : "plan", describe(plan)],
    ...flattened({ models: models.map(describe), ...rest }, ""),
    ...files.flatMap(({ name, description, text, digest }): Line[] => {
      const shown = text ?? `(too large to be stored, digest ${digest})`;
      if (!description) return [[`persona.${name}`, shown]];
      return [
        [`skills.${name}.description`, description],
        [`skills.${name}`, shown],
      ];
    }),
  ];
}

function flattened(value: unknown, path: string): Line[] {
  if (Array.isArray(value)) {
    // An item that holds the separator is quoted, so that two different lists never read the same.
    return [[path, value.map((item) => (/^[^,"]+$/.test(item) ? item : JSON.stringify(item))).join(", ")]];
  }
  if (typeof value !== "object" || value === null) return [[path, String(value ?? "")]];
  return Object.entries(value).flatMap(([key, item]) => flattened(item, path ? `${path}.${key}` : key));
}
