import { QueueMode } from "@turnpike/contracts/inbound";
import { QUEUE_MODES } from "@turnpike/contracts/queue-modes";
import type { Recorder } from "../recorder.ts";

export const QUEUE_MODE_NAMES = [...QUEUE_MODES.keys()];

export function parseQueueMode(name: string): QueueMode | undefined {
  return QUEUE_MODES.get(name.toLowerCase());
}

export function queueModeName(mode: QueueMode): string | undefined {
  return QUEUE_MODE_NAMES.find((name) => QUEUE_MODES.get(name) === mode);
}

/**
 * The queue mode for a message that sets none. By default, an API message gets its own turn, because a program expects
 * its own answer, and a chat message steers the running turn.
 */
export function queueModeOf({ state, policy }: Recorder): QueueMode {
  const byChannel = state.info?.conversation?.channel === "api" ? QueueMode.FOLLOWUP : QueueMode.STEER;
  return state.settings?.queueMode || (parseQueueMode(policy.agent.queue.mode ?? "") ?? byChannel);
}
