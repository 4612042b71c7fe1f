export * from "./api.ts";
export * from "./config-changes.ts";
export * from "./context.ts";
export * from "./erasure.ts";
export * from "./fault-point.ts";
export { createLogger } from "./logger.ts";
export * from "./nats-sync.ts";
export * from "./probes.ts";
export * from "./service.ts";
