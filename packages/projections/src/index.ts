export type { PlanFacts } from "./evidence/plan-facts.ts";
export type { Reach } from "./owner.ts";
export { openProjections, type Projections } from "./projections.ts";
export type { SamplePage, SamplePageRequest } from "./shadows/sample-pages.ts";
export type { EndUser, UserSession } from "./users.ts";
