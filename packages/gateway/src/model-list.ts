import { unknownName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { ownerOf, shortName } from "@turnpike/contracts/owned-name";
import { AGENT_PREFIX } from "@turnpike/http";
import type { NamedPlan } from "@turnpike/routing";
import { type Caller, mayUse, requireUse } from "@turnpike/tenancy";
import type { GatewayContext } from "./context.ts";

/**
 * The largest context window that is reported. A longer history is not worth its cost, so clients should compact it.
 */
const LARGEST_WINDOW = 400_000;

/** Lists the plans, aliases, hosted agents and embedding models that the caller may use. The list has the fields of both OpenAI's format and Anthropic's. */
export function listModels(context: GatewayContext, caller: Caller): object {
  const { plans, config } = context;
  const data = [
    ...namesOfPlans(context, caller)
      .filter((id) => plans.store.find(planNameOf(context, caller, id), 0))
      .map((id) => planEntry(context, caller, id)),
    ...namesOfAgents(context, caller).map((id) => entry(id, 0)),
    ...Object.keys(config().embeddings)
      .filter((id) => mayUse(config(), caller, "plans", id))
      .map((id) => entry(id, 0)),
  ];
  return { object: "list", data, has_more: false, first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null };
}

/** Returns one entry of the model list. */
export async function getModel(context: GatewayContext, caller: Caller, id: string): Promise<object> {
  if (id.startsWith(AGENT_PREFIX)) requireUse(context.config(), caller, "agents", id.slice(AGENT_PREFIX.length));
  else if (id in context.config().embeddings) requireUse(context.config(), caller, "plans", id);
  else allowedPlanOf(context, caller, id);
  const isAgent = id.startsWith(AGENT_PREFIX) && context.agents.find(caller.tenant, id.slice(AGENT_PREFIX.length));
  if (isAgent || id in context.config().embeddings) return entry(id, 0);
  await awaitPlan(context, caller, planNameOf(context, caller, id));
  return planEntry(context, caller, id);
}

/** The full name of the tenant's own plan, or else the plan that an alias stands for. Any other name is returned as it is. */
function planNameOf(context: GatewayContext, caller: Caller, model: string): string {
  const { aliases } = context.config().gateway;
  const owner = ownerOf(model);
  const name = owner ? model : context.plans.store.nameFor(caller.tenant, model);
  // An alias such as "llama3:8b" has the form of a full name. Any other such name would be another tenant's plan.
  const isForeign = Boolean(owner) && owner !== caller.tenant;
  const plan = aliases[name] ?? planByPrefix(context, name, isForeign);
  if (isForeign && !plan) throw modelNotFound(context, caller, model);
  return plan ?? name;
}

/** The plan of the longest alias that ends in "*" and fits the name. It hides no plan or embedding model of the caller's. */
function planByPrefix({ config, plans }: GatewayContext, name: string, isForeign: boolean): string | undefined {
  const { gateway, embeddings } = config();
  let best = "";
  for (const alias in gateway.aliases) {
    if (alias.endsWith("*") && alias.length > best.length && name.startsWith(alias.slice(0, -1))) best = alias;
  }
  if (!best || name in embeddings || name in config().plans) return undefined;
  return !isForeign && plans.store.find(name, 0) ? undefined : gateway.aliases[best];
}

/** Like `planNameOf`, but throws unless the caller may use the plan. An alias is allowed wherever its plan is. */
export function allowedPlanOf(context: GatewayContext, caller: Caller, model: string): string {
  const name = planNameOf(context, caller, model);
  requireUse(context.config(), caller, "plans", name);
  return name;
}

/** The own names of the plans that the caller may use, and then their aliases. */
function namesOfPlans(context: GatewayContext, caller: Caller): string[] {
  const { plans, config } = context;
  const aliases = Object.keys(config().gateway.aliases).filter((alias) => !alias.endsWith("*"));
  const names = new Set([...plans.names(caller.tenant), ...aliases]);
  return [...names].filter((id) => mayUse(config(), caller, "plans", planNameOf(context, caller, id)));
}

function namesOfAgents({ agents, config }: GatewayContext, caller: Caller): string[] {
  const ids = agents
    .list(caller.tenant)
    .map(({ id }) => id)
    .filter((id) => mayUse(config(), caller, "agents", id));
  return ids.map((id) => AGENT_PREFIX + id);
}

/** Finds a plan, catching up with the published plans first, since another replica may have seen a new one earlier. */
export async function awaitPlan(context: GatewayContext, caller: Caller, name: string): Promise<NamedPlan> {
  const { plans, config } = context;
  if (Object.hasOwn(config().plans, name) || plans.store.names(ownerOf(name)).includes(name))
    return plans.store.get(name, 0);
  await plans.store.catchUp();
  // A task's plan is the config file's, whatever the tenant has under that name.
  const plan = plans.store.find(caller.task ? name : plans.store.nameFor(caller.tenant, name), 0);
  if (plan) return plan;
  throw modelNotFound(context, caller, shortName(name));
}

function modelNotFound(context: GatewayContext, caller: Caller, name: string): TurnpikeError {
  const message =
    name in context.config().embeddings
      ? `"${name}" is a model for /v1/embeddings, and cannot chat.`
      : unknownName("model", name, [...namesOfPlans(context, caller), ...namesOfAgents(context, caller)]);
  return new TurnpikeError("not_found", "model_not_found", message);
}

function planEntry(context: GatewayContext, caller: Caller, id: string) {
  const name = planNameOf(context, caller, id);
  return { ...entry(id, context.plans.store.history(name).active?.timeMs ?? 0), ...limitsOf(context, name) };
}

function entry(id: string, timeMs: number) {
  const created = { created: Math.floor(timeMs / 1000), created_at: new Date(timeMs).toISOString() };
  return { id, object: "model", type: "model", display_name: id, owned_by: "turnpike", ...created };
}

/** Returns the limits that all of a plan's candidates support, so that a history within them rules out no candidate. */
function limitsOf({ plans, inference }: GatewayContext, plan: string): object | undefined {
  const known = plans
    .candidates(plan)
    .map((candidate) => inference.describe(candidate))
    .filter(({ assumed }) => !assumed);
  if (known.length === 0) return undefined;
  return {
    context_window: Math.min(LARGEST_WINDOW, ...known.map(({ contextWindow }) => contextWindow)),
    max_tokens: Math.min(...known.map(({ maxTokens }) => maxTokens)),
  };
}
