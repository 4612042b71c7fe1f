export { publishFirstVersions } from "./first-versions.ts";
export { openPlans, type Plans } from "./plans.ts";
export { DECIDE, ROUTE } from "./procedures.ts";
export { PlanStore } from "./store.ts";
