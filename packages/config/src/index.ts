export * from "./load.ts";
export type { Config, ConfigInput } from "./schema.ts";
export * from "./sections/agents.ts";
export * from "./sections/bindings.ts";
export * from "./sections/keys.ts";
export * from "./sections/plans.ts";
export * from "./sections/providers.ts";
export * from "./sections/tools.ts";
export { unknownName } from "./shapes.ts";
