import type { Budget } from "@turnpike/config";
import type { Amount } from "@turnpike/contracts/ledger";
import { add, NANO_USD_PER_USD } from "./amount.ts";

/**
 * A tenant's ledger has an account for each caller, named as in `CallOrigin.key`, and this one for the tenant itself.
 * Every call counts in the tenant's account, and also in its caller's if it has one.
 */
export const TENANT_ACCOUNT = "";

const DEFAULT_WARN_AT = 0.8;

export interface AccountBudget extends Budget {
  readonly account: string;
}

export type BudgetState = "ok" | "warning" | "spent";

/** The accounts that a call of this caller counts in. */
export function accountsOf(key = ""): string[] {
  return key === "" ? [TENANT_ACCOUNT] : [TENANT_ACCOUNT, key];
}

/** The calendar day or month, in UTC, that a time falls in. */
export function periodOf({ per }: Pick<Budget, "per">, nowMs: number): { startMs: number; endMs: number } {
  const date = new Date(nowMs);
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
  return per === "day"
    ? { startMs: Date.UTC(year, month, day), endMs: Date.UTC(year, month, day + 1) }
    : { startMs: Date.UTC(year, month), endMs: Date.UTC(year, month + 1) };
}

/** How much of a budget an amount is, by whichever of its limits is nearer, and which that is. */
export function shareOf({ usd, tokens }: Budget, used: Amount): { share: number; limit: "usd" | "tokens" } {
  const part = (amount: number, whole: number) => (whole > 0 ? amount / whole : 1);
  const ofUsd = usd === undefined ? -1 : part(used.nanoUsd, Math.round(usd * NANO_USD_PER_USD));
  const ofTokens = tokens === undefined ? -1 : part(used.tokens, tokens);
  return ofUsd >= ofTokens ? { share: ofUsd, limit: "usd" } : { share: ofTokens, limit: "tokens" };
}

export function isReached(budget: Budget, used: Amount): boolean {
  return shareOf(budget, used).share >= 1;
}

export function warnAtOf({ warnAt = DEFAULT_WARN_AT }: Budget): number {
  return warnAt;
}

export function stateOf(budget: Budget, spent: Amount): BudgetState {
  const { share } = shareOf(budget, spent);
  if (share >= 1) return "spent";
  return share >= warnAtOf(budget) ? "warning" : "ok";
}

/**
 * Goes through calls in order, and returns for each the budget that holds it back, or undefined if it may start. A call
 * needs only some of each of its budgets to be left, because it rarely costs its maximum. So spending passes a budget
 * by one call at the most. A call that is held back takes nothing, so it delays no call under other budgets.
 */
export function allocate(
  calls: readonly { readonly budgets: readonly AccountBudget[]; readonly amount: Amount }[],
  usedOf: (budget: AccountBudget) => Amount,
): (AccountBudget | undefined)[] {
  const granted = new Map<string, Amount>();
  return calls.map(({ budgets, amount }) => {
    const obstacle = budgets.find((budget) => isReached(budget, add(usedOf(budget), granted.get(budget.account))));
    if (!obstacle) for (const { account } of budgets) granted.set(account, add(amount, granted.get(account)));
    return obstacle;
  });
}
