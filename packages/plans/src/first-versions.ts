import { Decider, PlanVersion } from "@turnpike/contracts/plan";
import type { ServiceContext } from "@turnpike/service";
import { pinDecider, pinPlan } from "./pin.ts";
import type { PlanStore } from "./store.ts";

/** Publishes version 1 of each plan in the config file that has none. Replicas may call it together. */
export async function publishFirstVersions({ config, logger }: ServiceContext, store: PlanStore): Promise<void> {
  const { plans, deciders } = config();
  for (const [name, settings] of Object.entries(plans)) {
    const outside = "decider" in settings ? deciders[settings.decider] : undefined;
    const local = Decider.create({ name: "local", protocol: "local" });
    const decider =
      "decider" in settings
        ? outside && outside.protocol !== "local"
          ? pinDecider(settings.decider, outside)
          : local
        : undefined;
    const plan = pinPlan(settings, decider);
    while (!store.find(name, 0)) {
      const value = PlanVersion.create({ number: 1, plan, settings, source: "file", timeMs: Date.now() });
      if (await store.append(name, store.history(name), { $case: "published", value })) {
        logger.info(`Published plan "${name}" as version 1. Later edits wait for "turnpike plan publish ${name}".`);
      }
    }
  }
}
