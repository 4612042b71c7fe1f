import { unknownName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { AGENT_PREFIX } from "@turnpike/http";
import type { NamedPlan } from "@turnpike/routing";
import type { GatewayContext } from "./context.ts";

/** Past this, a long history costs more than it is worth, so clients are told to compact. */
const LARGEST_WINDOW = 400_000;

/** Plans and hosted agents, with the fields of OpenAI's list and of Anthropic's. */
export function listModels(context: GatewayContext): object {
  const { plans, config } = context;
  const data = [
    ...plans.names().map((name) => planEntry(context, name)),
    ...Object.keys(config().agents).map((id) => entry(AGENT_PREFIX + id, 0)),
  ];
  return { object: "list", data, has_more: false, first_id: data[0]?.id ?? null, last_id: data.at(-1)?.id ?? null };
}

/** One entry of the list. */
export async function getModel(context: GatewayContext, id: string): Promise<object> {
  const isAgent = id.startsWith(AGENT_PREFIX) && Object.hasOwn(context.config().agents, id.slice(AGENT_PREFIX.length));
  return isAgent ? entry(id, 0) : planEntry(context, (await awaitPlan(context, id)).name);
}

/** Another replica may have seen the plan's first version before this one. */
export async function awaitPlan({ plans, config }: GatewayContext, name: string): Promise<NamedPlan> {
  if (Object.hasOwn(config().plans, name) || plans.store.names().includes(name)) return plans.store.get(name, 0);
  await plans.store.catchUp();
  const plan = plans.store.find(name, 0);
  if (plan) return plan;
  const known = [...plans.names(), ...Object.keys(config().agents).map((id) => AGENT_PREFIX + id)];
  throw new TurnpikeError("not_found", "model_not_found", unknownName("model", name, known));
}

function planEntry(context: GatewayContext, name: string) {
  return { ...entry(name, context.plans.store.history(name).active?.timeMs ?? 0), ...limitsOf(context, name) };
}

function entry(id: string, timeMs: number) {
  const created = { created: Math.floor(timeMs / 1000), created_at: new Date(timeMs).toISOString() };
  return { id, object: "model", type: "model", display_name: id, owned_by: "turnpike", ...created };
}

/** What every candidate can take, so that the size of a history never rules one out. */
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
