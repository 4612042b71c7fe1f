import { resultsOf } from "@turnpike/contracts/parts";
import type { ToolJob } from "@turnpike/contracts/work";
import type { Bus } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";

/**
 * Whether the log has the call's request and no result after it. A cancellation is sent only to executors that are
 * running the call, so this is how a call that was stopped before its start is noticed. It usually takes one read.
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
