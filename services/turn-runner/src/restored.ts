import { textResult } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import type { Bus } from "@turnpike/event-store";
import { type Input, requestsOf, UNKNOWN_OUTCOME } from "@turnpike/session";
import type { HostedSession } from "./session-store.ts";

/** The session has not moved since a restore replaced the queues, so all that it had asked for is lost. */
export function isRestored({ inbox }: HostedSession, bus: Bus): boolean {
  return inbox !== undefined && inbox.generation !== bus.inbox.generation;
}

/** The record of their starts is lost too, and they may have run after the backup was taken. So they never run again. */
export function lostToolCalls(state: SessionState): Input[] {
  return requestsOf(state).flatMap((request): Input[] => {
    if (request.type !== "RunTool") return [];
    const text = `Turnpike was restored from a backup that was taken during this call. ${UNKNOWN_OUTCOME}`;
    const result = textResult(request.job.call?.id ?? "", text, true);
    return [{ type: "RecordToolOutcome", outcome: { epoch: request.job.epoch, result } }];
  });
}
