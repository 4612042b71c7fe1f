export { type Address, addressKey } from "./address.ts";
export { type Bus, connectBus } from "./bus.ts";
export type { Following, Topic } from "./control.ts";
export { checkFormat, FORMAT } from "./format.ts";
export { LOG_STREAM, type StoredCommit } from "./log.ts";
export type { Procedure } from "./procedures.ts";
export { type Item, isDamage } from "./queue.ts";
export { ensureStream, isConflict } from "./streams.ts";
export type { Delivery } from "./worker.ts";
