// The operator's allowance: what a tenant's own agents and plans may use.

import type { Allowance } from "./sections/allowance.ts";
import type { TenantLimits } from "./sections/limits.ts";
import type { ConfigProblem } from "./shapes.ts";
import { unknownName } from "./unknown-name.ts";

interface Limited {
  readonly limits: TenantLimits;
  readonly tenants: Record<string, TenantLimits>;
}

/** The lists of an allowance that name entries of a config section, and what such an entry is called. */
const LISTS = { mcpServers: "MCP server", knowledge: "knowledge base", workers: "worker", deciders: "decider" };

/** With this, an agent can do no more than the tenant's keys can already do through the gateway. */
const DEFAULT_ALLOWANCE: Allowance = {
  providers: [],
  tools: ["clock"],
  mcpServers: [],
  knowledge: [],
  workers: [],
  deciders: [],
  maxAgents: 50,
  maxPlans: 20,
};

/** Some providers take the model's name in the path of their address, so it must not be able to leave that path. */
const PLAIN_MODEL = /^[\w-]+(\/\w[\w.:@+=,-]*)+$/;

export function allowanceOf({ limits, tenants }: Limited, tenant: string): Allowance {
  // The admins of "default" can already put any model in a plan.
  const ofOperator = tenant === "default" && { providers: ["*"] };
  return { ...DEFAULT_ALLOWANCE, ...limits.allowance, ...ofOperator, ...tenants[tenant]?.allowance };
}

/** Why a tenant may not name "provider/model" itself, or undefined if it may. */
export function modelRefusal(config: Limited, tenant: string, model: string): string | undefined {
  if (!PLAIN_MODEL.test(model)) return `"${model.slice(0, 100)}" is not of the form "provider/model"`;
  const { providers } = allowanceOf(config, tenant);
  const isAllowed = providers.some((entry) => entry === "*" || entry === model || entry === model.split("/")[0]);
  return isAllowed ? undefined : notAllowed(model, "providers", providers);
}

/** The patterns of all the tools that a tenant's agents may have. */
export function allowedTools({ tools, mcpServers }: Allowance): string[] {
  return [...tools, ...mcpServers.map((server) => `${server}__*`)];
}

/** Says that something is outside one list of the allowance. It names only what the tenant is allowed. */
export function notAllowed(value: string, list: keyof Allowance, allowed: readonly string[]): string {
  const has = allowed.length > 0 ? `has only ${allowed.join(", ")}` : "is empty";
  return `the operator does not allow "${value.slice(0, 100)}": this tenant's allowance.${list} ${has}`;
}

export function* checkAllowances(
  config: Limited & Record<keyof typeof LISTS, Record<string, unknown>>,
): Iterable<ConfigProblem> {
  const entries = [
    { path: ["limits"], ...config.limits },
    ...Object.entries(config.tenants).map(([tenant, limits]) => ({ path: ["tenants", tenant], ...limits })),
  ];
  for (const { path, allowance } of entries) {
    for (const list of Object.keys(LISTS) as (keyof typeof LISTS)[]) {
      for (const name of allowance?.[list] ?? []) {
        if (config[list][name] || (list === "deciders" && name === "local")) continue;
        const message = unknownName(LISTS[list], name, Object.keys(config[list]));
        yield { path: [...path, "allowance", list], message };
      }
    }
  }
}
