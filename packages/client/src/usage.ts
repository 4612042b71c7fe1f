// How the CLI and the console show usage and budgets.
import type { BudgetStatus, UsageRow } from "@turnpike/contracts/tenant";
import { usd } from "./units.ts";

const SUMS = [
  "calls",
  "inputTokens",
  "outputTokens",
  "usd",
  "unpricedCalls",
  "estimatedCalls",
  "unknownCalls",
] as const;

/** Counts of calls that make the totals inexact, each with the note that is shown when the count is not zero. */
const CAVEATS = [
  ["unpricedCalls", "Calls to a model without a price, whose cost is not counted"],
  ["estimatedCalls", "Calls whose tokens are estimated, because the provider reported none"],
  ["unknownCalls", "Calls that are still running or were cut off by a crash, and are not counted"],
] as const;

/** The fields that were asked for, after the tenant if the answer needs it to tell keys or end users apart. */
export function fieldsOf<Field extends string>(rows: readonly UsageRow[], by: readonly Field[]): (Field | "tenant")[] {
  const isAdded = rows[0]?.tenant !== undefined && !by.some((field) => field === "tenant");
  return isAdded ? ["tenant", ...by] : [...by];
}

/** The options of `csv-stringify` for rows that are grouped by these fields. */
export function csvOptions(rows: readonly UsageRow[], by: readonly string[]) {
  const namesPeople = !by.includes("person") && rows.some(({ person }) => person);
  const fields = fieldsOf(rows, by).flatMap((field) => {
    if (field === "person") return [field, "personKey"];
    return field === "key" && namesPeople ? [field, "person"] : field;
  });
  // Escape names that start like a formula, so that a spreadsheet treats them as text.
  return { header: true, columns: [...fields, ...SUMS], escape_formulas: true };
}

export function costOfRow({ calls, unpricedCalls, usd: known }: UsageRow): string {
  if (unpricedCalls === 0) return usd(known);
  return unpricedCalls === calls ? "unknown" : `over ${usd(known)}`;
}

export function caveatsOf(rows: readonly UsageRow[]): string[] {
  return CAVEATS.flatMap(([field, meaning]) => {
    const count = rows.reduce((sum, row) => sum + row[field], 0);
    return count > 0 ? `${meaning}: ${count}` : [];
  });
}

/** What is spent of each limit that a budget has, such as "$41.50 of $50.00". */
export function spentOfBudget({ spent, maxUsd, maxTokens }: BudgetStatus): string {
  const parts = [
    maxUsd !== undefined && `${usd(spent?.usd)} of ${usd(maxUsd)}`,
    maxTokens !== undefined && `${spent?.tokens.toLocaleString("en")} of ${maxTokens.toLocaleString("en")} tokens`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** Rounded down, so that a budget with some left never looks spent. */
export function percentSpent({ share }: BudgetStatus): string {
  return `${Math.floor(share * 100 + 1e-9)}%`;
}
