// How the operator's allowance applies to a tenant's own agent.
import {
  type Agent,
  allowanceOf,
  allowedTools,
  type Config,
  limitsOf,
  modelRefusal,
  notAllowed,
} from "@turnpike/config";
import { shortName } from "@turnpike/contracts/owned-name";

/** Why a tenant's agent may not run on a plan or on "provider/model", or undefined if it may. */
export function planRefusal(config: Config, tenant: string, plan: string): string | undefined {
  if (plan.includes("/")) return modelRefusal(config, tenant, plan);
  const { plans } = limitsOf(config, tenant);
  if (!plans || plans.includes(shortName(plan))) return undefined;
  return `the operator does not allow this tenant the plan "${shortName(plan)}"`;
}

/** The plans and models that every turn of an agent may need, each with the path of its setting. */
export function neededPlans({ plan, check, compaction }: Agent): [path: string, plan: string][] {
  const all: [string, string | undefined][] = [
    [plan.includes("/") ? "model" : "plan", plan],
    ["check.model", check?.model],
    ["compaction.model", compaction.model],
  ];
  return all.flatMap(([path, name]) => (name === undefined ? [] : [[path, name]]));
}

/** Why a tenant's agent may not have one of its `neededPlans`. A check's and a summary's must be a model. */
export function neededRefusal(config: Config, tenant: string, [path, plan]: [string, string]): string | undefined {
  return (path === "plan" ? planRefusal : modelRefusal)(config, tenant, plan);
}

/** One line for each thing in an agent's settings that the allowance does not have. */
export function refusalsOf(config: Config, tenant: string, agent: Agent): string[] {
  const allowance = allowanceOf(config, tenant);
  const tools = allowedTools(allowance);
  const refusals: [string, string | undefined][] = [];
  for (const needed of neededPlans(agent)) refusals.push([needed[0], neededRefusal(config, tenant, needed)]);
  for (const plan of agent.models) refusals.push(["models", planRefusal(config, tenant, plan)]);
  for (const pattern of agent.tools.allow) {
    if (!tools.some((allowed) => covers(allowed, pattern)))
      refusals.push(["tools.allow", notAllowed(pattern, "tools", tools)]);
  }
  for (const list of ["knowledge", "workers"] as const) {
    for (const name of agent[list]) {
      if (!allowance[list].includes(name)) refusals.push([list, notAllowed(name, list, allowance[list])]);
    }
  }
  return refusals.flatMap(([path, refusal]) => (refusal ? `${path}: ${refusal}` : []));
}

/** An agent without the tools, knowledge bases, workers and choices of model that the allowance does not have. */
export function narrowed(config: Config, tenant: string, agent: Agent): Agent {
  const allowance = allowanceOf(config, tenant);
  return {
    ...agent,
    models: agent.models.filter((plan) => !planRefusal(config, tenant, plan)),
    tools: { ...agent.tools, allow: commonPatterns(agent.tools.allow, allowedTools(allowance)) },
    knowledge: agent.knowledge.filter((name) => allowance.knowledge.includes(name)),
    workers: agent.workers.filter((name) => allowance.workers.includes(name)),
  };
}

/** The patterns that match exactly the tools which both lists match. */
function commonPatterns(some: readonly string[], others: readonly string[]): string[] {
  const common = some.flatMap((one) =>
    others.flatMap((other) => (covers(other, one) ? one : covers(one, other) ? other : [])),
  );
  return [...new Set(common)];
}

/** Whether `wider` matches every tool that `pattern` does. */
function covers(wider: string, pattern: string): boolean {
  return wider.endsWith("*") ? pattern.startsWith(wider.slice(0, -1)) : wider === pattern;
}
