// What the operator's allowance refuses in a tenant's own plan.
import { allowanceOf, type Config, modelRefusal, notAllowed } from "@turnpike/config";
import { modelName } from "@turnpike/contracts/candidates";
import type { Plan } from "@turnpike/contracts/plan";

export function planRefusals(config: Config, tenant: string, plan: Plan | undefined): string[] {
  const candidates = plan?.categories.flatMap((category) => category.candidates.map(modelName)) ?? [];
  const models = new Set([...candidates, ...(plan?.shadow?.judge ? [plan.shadow.judge.model] : [])]);
  const refusals = [...models].map((model) => modelRefusal(config, tenant, model));
  return [...refusals, deciderRefusal(config, tenant, plan?.decider?.name)].flatMap((refusal) => refusal ?? []);
}

export function deciderRefusal(config: Config, tenant: string, decider = "local"): string | undefined {
  const allowed = ["local", ...allowanceOf(config, tenant).deciders];
  return allowed.includes(decider) ? undefined : notAllowed(decider, "deciders", allowed);
}
