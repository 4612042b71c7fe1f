import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { isFull } from "@turnpike/nats";
import { type Balance, RESERVATION_TTL_MS } from "./balance.ts";
import { type AccountBudget, isReached, periodOf } from "./budget.ts";
import { describeAccount, describeSpending } from "./wording.ts";

/** The error for the first of the budgets that is spent. Undefined if none is. */
export function budgetSpent(
  tenant: string,
  budgets: readonly AccountBudget[],
  balance: Balance,
): TurnpikeError | undefined {
  const nowMs = Date.now();
  const budget = budgets.find((one) => isReached(one, balance.spent(one, nowMs)));
  if (!budget) return undefined;
  const message = describeSpending(tenant, budget, balance.spent(budget, nowMs), nowMs);
  return new TurnpikeError("exhausted", "budget_spent", message, {
    retryAfterMs: periodOf(budget, nowMs).endMs - nowMs,
  });
}

/** The error for a call that has waited too long for running calls to end. */
export function budgetReserved(tenant: string, account: string): TurnpikeError {
  const message = `${describeAccount(tenant, account)} has the rest of its budget reserved by calls that are still running. Try again when they have ended, or raise the budget.`;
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
