import { type Agent, type Config, modelProblem, unknownName } from "@turnpike/config";
import type { AgentVersion } from "@turnpike/contracts/agent";
import { fullName } from "@turnpike/contracts/owned-name";
import { neededPlans, refusalsOf } from "./allowed.ts";
import { parseOwnAgent } from "./resolved.ts";

/** What a tenant's agent can refer to, besides the config. */
export interface Surroundings {
  readonly plans: {
    history(name: string): { readonly active?: object | undefined; readonly versions: readonly object[] };
    isOperators(name: string): boolean;
    namesFor(tenant: string): string[];
  };
  /** Describes the entries of an agent's `tools` that match no tool. */
  unknownTools(agent: Agent, config: Config): string[];
}

/** Why a tenant's agent cannot be published, or cannot do all that it says. Each problem is one line. */
export function problemsOf(
  config: Config,
  tenant: string,
  { settings: written, ownPlans }: Pick<AgentVersion, "settings" | "ownPlans">,
  { plans, unknownTools }: Surroundings,
): string[] {
  const { settings, problems } = parseOwnAgent(written);
  if (!settings) return problems;
  // These come alone, because the problems below may name what the operator has and does not allow.
  const refusals = refusalsOf(config, tenant, settings);
  if (refusals.length > 0) return refusals;

  const planProblem = (plan: string) => {
    if (plan.includes("/")) return modelProblem(config, plan);
    const exists = ownPlans.includes(plan)
      ? plans.history(fullName(tenant, plan)).active
      : config.plans[plan] || plans.history(plan).active;
    if (exists) return undefined;
    const { versions } = plans.history(ownPlans.includes(plan) ? fullName(tenant, plan) : plan);
    if (versions.length > 0) return `the plan "${plan}" is retired`;
    const known = plans.namesFor(tenant);
    return known.includes(plan)
      ? `"${plan}" is now another plan; save the draft again`
      : unknownName("plan", plan, known);
  };
  const named = [...neededPlans(settings), ...settings.models.map((plan) => ["models", plan] as const)];
  const { allow } = settings.tools;
  const usedServers = Object.entries(config.mcpServers).filter(([name]) =>
    allow.some(
      (tool) => tool.startsWith(`${name}__`) || (tool.endsWith("*") && `${name}__`.startsWith(tool.slice(0, -1))),
    ),
  );
  return [
    ...named.flatMap(([path, plan]) => [planProblem(plan) ?? []].flat().map((problem) => `${path}: ${problem}`)),
    ...unknownTools(settings, { ...config, mcpServers: Object.fromEntries(usedServers) }).map(
      (line) => `tools: ${line}`,
    ),
    ...(allow.includes("web_search") && config.search.length === 0
      ? ["tools: the operator has no back end for web_search"]
      : []),
  ];
}

/** The plans and models that a draft names, however incomplete it is. */
export function plansIn(written: unknown): string[] {
  const { plan, model, models, check, compaction } = Object(written);
  const asText = (value: unknown) =>
    Object(value).provider ? `${Object(value).provider}/${Object(value).name}` : value;
  const all = [plan, model, models, check?.model, compaction?.model].flat().map(asText);
  return [...new Set(all.filter((name) => typeof name === "string"))];
}
