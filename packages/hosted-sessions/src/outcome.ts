import { type ErrorKind, TurnpikeError } from "@turnpike/contracts/error";
import { Status } from "@turnpike/contracts/event";
import type { Outcome, Update } from "@turnpike/contracts/session_service";

/** Waits for a message's outcome among its updates, and throws unless the message completed. */
export async function outcomeOf(updates: AsyncIterable<Update>): Promise<Outcome> {
  for await (const { kind } of updates) {
    if (kind?.$case !== "outcome") continue;
    if (kind.value.status === Status.COMPLETED) return kind.value;
    throw errorOf(kind.value);
  }
  throw new TurnpikeError("unavailable", "no_outcome", "The watch ended before the message did.");
}

const KIND_OF_FAILURE: Record<string, ErrorKind> = {
  queue_full: "exhausted",
  budget_spent: "exhausted",
  session_exists: "conflict",
  approval_ended: "conflict",
  call_ended: "conflict",
  user_mismatch: "conflict",
  unknown_approval: "not_found",
  not_entitled: "forbidden",
  plan_not_allowed: "forbidden",
  not_allowed: "forbidden",
  bad_agent: "invalid",
  hook_denied: "forbidden",
  hook_aborted: "forbidden",
  context_too_large: "invalid",
  ineligible: "invalid",
  unknown_tool: "invalid",
  bad_request: "invalid",
};

export function errorOf({ status, failure }: Outcome): TurnpikeError {
  const { code = "failed", message = "The turn failed." } = failure ?? {};
  const byStatus = status === Status.STOPPED ? "conflict" : status === Status.REFUSED ? "invalid" : "unavailable";
  return new TurnpikeError(KIND_OF_FAILURE[code] ?? byStatus, code, message);
}
