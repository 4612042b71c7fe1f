import type { Amount, LedgerEntry } from "@turnpike/contracts/ledger";
import type { BudgetStatus } from "@turnpike/contracts/tenant";
import { add, amountOf, NANO_USD_PER_USD, subtract, ZERO } from "./amount.ts";
import type { Balance } from "./balance.ts";
import { type AccountBudget, periodOf, shareOf, stateOf, TENANT_ACCOUNT, warnAtOf } from "./budget.ts";
import { describeSpending } from "./wording.ts";

export function statusOf(
  tenant: string,
  budget: AccountBudget,
  spent: Amount,
  nowMs: number,
  person?: string,
): BudgetStatus {
  const state = stateOf(budget, spent);
  return {
    tenant,
    key: budget.account,
    person,
    spent: { ...periodOf(budget, nowMs), usd: spent.nanoUsd / NANO_USD_PER_USD, tokens: spent.tokens },
    maxUsd: budget.usd,
    maxTokens: budget.tokens,
    per: budget.per,
    share: shareOf(budget, spent).share,
    warnAt: warnAtOf(budget),
    state,
    warning: state === "ok" ? "" : describeSpending(tenant, budget, spent, nowMs, person),
  };
}

/** Whether an entry, which the balance has just counted, took a budget to its warning or to its end. */
export function hasChangedState(budget: AccountBudget, balance: Balance, entry: LedgerEntry, nowMs: number): boolean {
  const spent = balance.spent(budget, nowMs);
  const state = stateOf(budget, spent);
  if (state === "ok") return false;
  const { startMs } = periodOf(budget, nowMs);
  const added = entry.ended
    .filter(({ origin, timeMs }) => timeMs >= startMs && [TENANT_ACCOUNT, origin?.key].includes(budget.account))
    .reduce((sum, charge) => add(sum, amountOf(charge)), ZERO);
  return stateOf(budget, subtract(spent, added)) !== state;
}
