import type { AuditEntry, Budget, CallerLimits, NameList } from "@turnpike/contracts/key";
import { listed, percent, usd } from "./units.ts";

function describeBudget({ usd: dollars, tokens, per, warnAt }: Budget): string {
  const amounts = [
    dollars !== undefined && usd(dollars),
    tokens !== undefined && `${tokens.toLocaleString("en")} tokens`,
  ];
  const warning = warnAt === undefined ? "" : `, with a warning at ${percent(warnAt)}`;
  return `${amounts.filter(Boolean).join(" or ")} a ${per || "month"}${warning}`;
}

/** A caller's limits in one line, which is empty if it has none. */
export function describeLimits({
  budget,
  requestsPerMinute,
  agents,
  plans,
  sessions,
}: Partial<CallerLimits> = {}): string {
  const only = (what: string, list: NameList | undefined) =>
    list && (list.names.length > 0 ? `${what} ${listed(...list.names)}` : `no ${what}`);
  return [
    budget && describeBudget(budget),
    requestsPerMinute && `${requestsPerMinute} requests a minute`,
    only("agents", agents),
    only("plans", plans),
    sessions === "tenant" && "the tenant's sessions",
  ]
    .filter(Boolean)
    .join("; ");
}

/** The role and the limits that an action gave. It is empty for an action that gives neither. */
export function describeGrant({ role, limits }: Pick<AuditEntry, "role" | "limits">): string {
  return [role && `role ${role}`, limits && (describeLimits(limits) || "no limits of its own")]
    .filter(Boolean)
    .join("; ");
}
