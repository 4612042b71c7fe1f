import { type Config, type Deciders, modelProblem } from "@turnpike/config";
import { modelName } from "@turnpike/contracts/candidates";
import type { Decider, Plan } from "@turnpike/contracts/plan";

/**
 * Returns the config's entry for a published plan's decider, but only if both have the same origin. A key that was
 * configured for another host must not be sent to the host in the plan.
 */
export function credentialsFor(decider: Decider, deciders: Deciders) {
  const entry = deciders[decider.name];
  return entry && "url" in entry && new URL(entry.url).origin === new URL(decider.url).origin ? entry : undefined;
}

/** Describes each of a plan's candidates that cannot be called with this config. */
export function missingModels(config: Config, plan: Plan | undefined): string[] {
  const candidates = plan?.categories.flatMap((category) => category.candidates) ?? [];
  return [...new Set(candidates.flatMap((candidate) => modelProblem(config, modelName(candidate)) ?? []))];
}

/** Everything that a plan needs from a config and does not find there. */
export function unmetNeeds(config: Config, plan: Plan | undefined): string[] {
  const { decider } = plan ?? {};
  const ofDecider =
    decider?.url && !credentialsFor(decider, config.deciders)
      ? `no decider "${decider.name}" at ${new URL(decider.url).origin}`
      : decider?.protocol === "chat" && modelProblem(config, decider.model);
  return [...missingModels(config, plan), ...(ofDecider ? [ofDecider] : [])];
}
