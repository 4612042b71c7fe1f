import { untilAborted } from "@turnpike/concurrency";
import type { BudgetStatus } from "@turnpike/contracts/tenant";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Caller } from "@turnpike/tenancy";

export const WARNING_HEADER = "x-turnpike-budget-warning";
/** A warning is not worth holding up a request, such as a stop, for longer than this while a ledger is first read. */
const FIRST_READ_MS = 500;

/**
 * The budget that a caller should be warned of, if any. It does no I/O, and returns no promise, except while a replica
 * first reads the ledger of a tenant with budgets.
 */
export function budgetWarning(
  { ledger }: ServiceContext,
  { tenant, key, limits }: Caller,
): BudgetStatus | undefined | Promise<BudgetStatus | undefined> {
  const warning = ledger.warningOf(tenant, ledger.budgetsUnder(tenant, key, limits));
  if (!(warning instanceof Promise)) return warning;
  // A request that needs the ledger reports its failure.
  return untilAborted(warning, AbortSignal.timeout(FIRST_READ_MS)).catch(() => undefined);
}

/** The response headers that warn of a budget on a path. */
export function warningHeaders({ warning, state, share, warnAt, spent }: BudgetStatus, path: string) {
  const headers = new Map([[WARNING_HEADER, warning]]);
  if (path !== "/v1/messages" || state !== "warning") return headers;
  // Claude Code shows no header of ours, but it reads those in which Anthropic's own gateway reports a spend limit.
  const renewal = String((spent?.endMs ?? 0) / 1000);
  const limit = {
    status: "allowed_warning",
    reset: renewal,
    "representative-claim": "overage",
    "overage-status": "allowed_warning",
    "overage-reset": renewal,
    "overage-utilization": share.toFixed(4),
    "overage-surpassed-threshold": String(warnAt),
  };
  for (const [name, value] of Object.entries(limit)) headers.set(`anthropic-ratelimit-unified-${name}`, value);
  return headers;
}
