// Checks of the limits that an admin gives a key or a person.
import type { CallerLimits } from "@turnpike/config";
import { shortName } from "@turnpike/contracts/owned-name";
import { invalid } from "@turnpike/service-kit";
import type { ApiContext } from "./context.ts";
import { unknown } from "./names.ts";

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
