export * from "./api.ts";
export * from "./context.ts";
export * from "./fault-point.ts";
export * from "./service.ts";
export * from "./probes.ts";
