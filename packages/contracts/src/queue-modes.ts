import { QueueMode } from "../gen/turnpike/v1/inbound.ts";

export type QueueModeName = "steer" | "followup" | "collect" | "interrupt";

/** The queue modes by the names that people write in a config, a command or a flag. */
export const QUEUE_MODES: ReadonlyMap<string, QueueMode> = new Map<QueueModeName, QueueMode>([
  ["steer", QueueMode.STEER],
  ["followup", QueueMode.FOLLOWUP],
  ["collect", QueueMode.COLLECT],
  ["interrupt", QueueMode.INTERRUPT],
]);
