import type { BudgetStatus } from "@turnpike/contracts/tenant";
import type { Logger } from "pino";
import { Counter, type Registry } from "prom-client";

/** Tells the operator of each budget that reaches its warning or its end. Only the log names it: callers are many. */
export function budgetAlerts(metrics: Registry, logger: Logger): (status: BudgetStatus) => void {
  const alerts = new Counter({
    name: "turnpike_budget_alerts_total",
    help: "Budgets of tenants and callers that have reached their warning, or have been spent.",
    labelNames: ["scope", "state"],
    registers: [metrics],
  });
  // Prometheus sees no increase in a series that starts at one.
  for (const scope of ["tenant", "caller"]) for (const state of ["warning", "spent"]) alerts.inc({ scope, state }, 0);
  return ({ tenant, key, state, share, maxUsd, maxTokens, per }) => {
    alerts.inc({ scope: key ? "caller" : "tenant", state });
    const facts = { tenant, caller: key || undefined, share: Number(share.toFixed(3)), maxUsd, maxTokens, per };
    logger.warn(facts, state === "spent" ? "a budget is spent" : "a budget is running out");
  };
}
