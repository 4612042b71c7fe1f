import type { Decision } from "@turnpike/contracts/decision";
import type { ServiceContext } from "@turnpike/service-kit";
import { Counter } from "prom-client";

const METRIC = "turnpike_decider_fallbacks_total";

/** Counts and logs a decision that the local decider made because the plan's own decider failed. */
export function fallbackReporter({ metrics, logger }: ServiceContext): (decision: Decision) => void {
  // Services that run in one process share a registry.
  const registered = metrics.getSingleMetric(METRIC);
  const counter =
    registered instanceof Counter
      ? registered
      : new Counter({
          name: METRIC,
          help: "Decisions that the local decider made because the plan's own failed.",
          labelNames: ["plan"],
          registers: [metrics],
        });
  return ({ plan, fallbackCause }) => {
    counter.inc({ plan });
    logger.warn({ plan }, `The plan's decider failed, so the local decider was used (${fallbackCause}).`);
  };
}
