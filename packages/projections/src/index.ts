export { openProjections, type Projections } from "./projections.ts";
export type { PlanFacts } from "./evidence/plan-facts.ts";
