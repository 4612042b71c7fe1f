import { QueueMode } from "@turnpike/contracts/inbound";
import type { QueueModeName } from "../policy.ts";
import type { Recorder } from "../recorder.ts";

const MODES: ReadonlyMap<string, QueueMode> = new Map<QueueModeName, QueueMode>([
  ["steer", QueueMode.STEER],
  ["followup", QueueMode.FOLLOWUP],
  ["collect", QueueMode.COLLECT],
  ["interrupt", QueueMode.INTERRUPT],
]);

export const QUEUE_MODE_NAMES = [...MODES.keys()];

export function parseQueueMode(name: string): QueueMode | undefined {
  return MODES.get(name.toLowerCase());
}

export function queueModeName(mode: QueueMode): string | undefined {
  return QUEUE_MODE_NAMES.find((name) => MODES.get(name) === mode);
}

/** The mode of a message that names none. A program expects an answer of its own; a person in a chat is steering. */
export function queueModeOf({ state, policy }: Recorder): QueueMode {
  const byChannel = state.info?.conversation?.channel === "api" ? QueueMode.FOLLOWUP : QueueMode.STEER;
  return state.settings?.queueMode || (parseQueueMode(policy.agent.queue.mode ?? "") ?? byChannel);
}
