export { explainRoute, route } from "./agents/route.ts";
export { sessionIdOf } from "./agents/session-id.ts";
export { candidateOf, distinct, fixedDecision, type NamedPlan } from "./models/candidates.ts";
export { fitHistory } from "./models/fit.ts";
export { DEFAULT_RUBRIC } from "./models/rubric.ts";
export { type Answers, applyRule } from "./models/rule.ts";
