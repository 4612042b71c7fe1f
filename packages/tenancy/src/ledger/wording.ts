import type { Amount } from "@turnpike/contracts/ledger";
import { PERSON_PREFIX, SERVICE_PREFIX } from "../people.ts";
import { type AccountBudget, periodOf, shareOf, TENANT_ACCOUNT } from "./budget.ts";

/**
 * Names a tenant or a caller at the start of a sentence. A person's name is a digest, which would tell nobody anything.
 * So a sentence has either their display name, `person`, or is addressed to them.
 */
export function describeAccount(tenant: string, account: string, person?: string): string {
  if (account === TENANT_ACCOUNT) return `Tenant "${tenant}"`;
  if (account.startsWith(PERSON_PREFIX)) return person ? `Account "${person}"` : "Your account";
  return account.startsWith(SERVICE_PREFIX) ? `Service "${account.slice(SERVICE_PREFIX.length)}"` : `Key "${account}"`;
}

/** Says how much of a budget is spent, and when it renews. */
export function describeSpending(
  tenant: string,
  budget: AccountBudget,
  spent: Amount,
  nowMs: number,
  person?: string,
): string {
  const { share, limit } = shareOf(budget, spent);
  // The small addend keeps a share such as 0.58, which floating point holds as a little less, from becoming 57%.
  const part = share >= 1 ? "" : `${Math.floor(share * 100 + 1e-9)}% of `;
  const renewal = new Date(periodOf(budget, nowMs).endMs).toISOString().slice(0, 10);
  const amount = limit === "usd" ? `$${budget.usd}`.replace(/\.\d$/, "$&0") : `${budget.tokens} tokens`;
  const who = describeAccount(tenant, budget.account, person);
  return `${who} has spent ${part}its budget of ${amount} a ${budget.per}. It renews on ${renewal}, UTC.`;
}
