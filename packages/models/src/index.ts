export type * from "./call.ts";
export type { ModelInfo } from "./catalog.ts";
export { createModels, type Models } from "./models.ts";
export { parseCandidate } from "./target.ts";
export { providerFromEnvironment } from "./well-known.ts";
