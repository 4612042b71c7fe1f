import { resultsOf } from "@turnpike/contracts/parts";
import type { ToolJob } from "@turnpike/contracts/work";
import type { Address, Bus } from "@turnpike/log";

/**
 * Whether the log has the call's request and no result after it. The nudge that cancels a call reaches only an
 * executor that already holds it, so one that was stopped in the queue shows only here. It is mostly one read.
 */
export async function isAwaited(bus: Bus, address: Address, { call, deadlineMs }: ToolJob): Promise<boolean> {
  const callId = call?.id ?? "";
  for await (const { commit } of bus.log.backwards(address)) {
    for (const { kind } of commit.events.toReversed()) {
      if (kind?.$case === "toolsRequested" && kind.value.callIds.includes(callId)) {
        // A later step may use the same id again.
        return kind.value.deadlineMs === deadlineMs;
      }
      const results = kind?.$case === "nodeAdded" ? resultsOf(kind.value.message?.parts) : [];
      if (results.some((result) => result.callId === callId)) return false;
    }
  }
  return false;
}
