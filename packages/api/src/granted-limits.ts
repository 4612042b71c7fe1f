import type { CallerLimits } from "@turnpike/config";
import type { CallerLimits as LimitsMessage } from "@turnpike/contracts/key";
import { shortName } from "@turnpike/contracts/owned-name";
import { invalid } from "@turnpike/service-kit";
import { type Caller, parseLimits, requireWithin, withInherited } from "@turnpike/tenancy";
import type { ApiContext } from "./context.ts";
import { unknown } from "./names.ts";

/** The limits that a request gives a key: checked, and no wider than those of the admin who asks. */
export function grantedLimits(caller: Caller, role: string, message: LimitsMessage | undefined): CallerLimits {
  const limits = withInherited(caller, parseLimits(message));
  requireWithin(caller, limits);
  requireConfinable(role, limits);
  return limits;
}

export function requireConfinable(role: string, { sessions }: CallerLimits): void {
  if (sessions !== "own" || role === "user") return;
  throw invalid(`The role ${role} sees all of its tenant's sessions. Only a user can be kept to its own.`);
}

/** A misspelt name would silently allow nothing. A name that is in `before` may stay, even if it has been removed since. */
export function requireListedNames(
  { context, plans }: ApiContext,
  tenant: string,
  limits: CallerLimits,
  before: CallerLimits,
): void {
  const config = context.config();
  const agents = [...Object.keys(config.agents), ...context.agents.store.names(tenant).map(shortName)];
  const external = Object.keys(config.workers).filter((name) => config.workers[name]?.acp);
  const choices = context.agents.list(tenant).flatMap(({ settings }) => settings.models.map(shortName));
  const known = {
    agents: [...agents, ...external],
    plans: [
      ...new Set([...plans.names(tenant), ...Object.keys(config.plans), ...Object.keys(config.embeddings), ...choices]),
    ],
  };
  for (const list of ["agents", "plans"] as const) {
    for (const name of limits[list] ?? []) {
      if (known[list].includes(name) || before[list]?.includes(name)) continue;
      const plan = list === "plans" && config.gateway.aliases[name];
      if (plan) throw invalid(`"${name}" is an alias. List its plan "${plan}", which allows the alias too.`);
      throw unknown(list === "agents" ? "agent" : "plan", name, known[list]);
    }
  }
}
