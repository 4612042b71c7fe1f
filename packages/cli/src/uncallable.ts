import type { Config, Environment, PlanSettings } from "@turnpike/config";
import { candidateOf } from "@turnpike/contracts/candidates";
import { resolveEndpoint } from "@turnpike/providers";

/**
 * Returns a warning for each provider that a plan or an agent uses but that cannot be called, so that the user learns
 * of the problem before the first message fails.
 */
export function uncallableProviders({ plans, agents, providers }: Config, env: Environment): string[] {
  const ofPlans = Object.values(plans).flatMap((plan) => candidatesOf(plan).map(({ model }) => model));
  const ofAgents = Object.values(agents).flatMap(({ plan }) => (plan.includes("/") ? [plan] : []));
  const names = new Set([...ofPlans, ...ofAgents].map((model) => candidateOf(model).provider));
  names.delete("scripted");
  return [...names].flatMap((name) => {
    const endpoint = resolveEndpoint(name, providers, env);
    return typeof endpoint === "string" ? [`Provider "${name}" cannot be called: ${endpoint}.`] : [];
  });
}

function candidatesOf(plan: PlanSettings): { model: string }[] {
  if (plan.mode === "fixed") return plan.candidates;
  if (plan.mode === "free-first") return [...plan.free, ...(plan.primary ?? [])];
  const categories = plan.mode === "categories" ? Object.values(plan.categories) : [plan];
  return categories.flatMap(({ regular, primary = [] }) => [...regular, ...primary]);
}
