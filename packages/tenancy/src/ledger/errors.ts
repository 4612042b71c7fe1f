import type { Budget } from "@turnpike/config";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { Balance } from "@turnpike/contracts/ledger";
import { isFull } from "@turnpike/nats";
import { limitReached, periodOf, RESERVATION_TTL_MS, spentIn } from "./balance.ts";

/** The error for a tenant that has spent its budget. Undefined if it has not. */
export function budgetSpent(tenant: string, budget: Budget, balance: Balance): TurnpikeError | undefined {
  const nowMs = Date.now();
  const limit = limitReached(budget, spentIn(balance, budget, nowMs));
  if (!limit) return undefined;
  const { endMs } = periodOf(budget, nowMs);
  const renewal = new Date(endMs).toISOString().slice(0, 10);
  const message = `Tenant "${tenant}" has spent its budget of ${limit} a ${budget.per}. It renews on ${renewal}, UTC.`;
  return new TurnpikeError("exhausted", "budget_spent", message, { retryAfterMs: endMs - nowMs });
}

/** The error for calls that have waited too long for running calls to end. */
export function budgetReserved(tenant: string): TurnpikeError {
  const message = `The rest of the budget of tenant "${tenant}" is reserved by calls that are still running. Try again when they have ended, or raise the budget.`;
  return new TurnpikeError("exhausted", "budget_reserved", message, { retryAfterMs: RESERVATION_TTL_MS });
}

/** The error for a call that is not made because the ledger cannot be written or read. */
export function cannotCharge(cause: unknown): TurnpikeError {
  const [code, why] = isFull(cause)
    ? ["storage_full", "NATS is out of space. Raise its limit, or erase sessions"]
    : ["ledger_unavailable", `NATS does not answer (${describeError(cause)}). Try again shortly`];
  const message = `No model was called, because its cost could not be recorded: ${why}.`;
  return new TurnpikeError("unavailable", code, message, { cause });
}
