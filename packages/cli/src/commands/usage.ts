import { usd } from "@turnpike/client/units";
import { TenantServiceDefinition, type UsageRow } from "@turnpike/contracts/tenant";
import { type Command, Option } from "commander";
import { stringify } from "csv-stringify/sync";
import { api } from "../connection.ts";
import { type JsonOption, note, print, resultCommand, table } from "../output.ts";

interface Options extends JsonOption {
  readonly by: string[];
  readonly from?: string;
  readonly to?: string;
  readonly tenant?: string;
  readonly allTenants?: boolean;
  readonly csv?: boolean;
}

const SUMS = [
  "calls",
  "inputTokens",
  "outputTokens",
  "usd",
  "unpricedCalls",
  "estimatedCalls",
  "unknownCalls",
] as const;

/** Counts of calls that make the totals inexact, each with the note that is printed when the count is not zero. */
const CAVEATS = [
  ["unpricedCalls", "Calls to a model without a price, whose cost is not counted"],
  ["estimatedCalls", "Calls whose tokens are estimated, because the provider reported none"],
  ["unknownCalls", "Calls that are still running or were cut off by a crash, and are not counted"],
] as const;

export function command(): Command {
  return resultCommand("usage", "sum up model calls, their tokens and their cost")
    .option("--by <fields>", "any of tenant, key, user, agent, plan, model, purpose and day, with commas", fields, [])
    .option("--from <day>", "the first day, such as 2027-01-01, in UTC")
    .option("--to <day>", "the last day, which is included")
    .option("--tenant <name>", "another tenant than your key's")
    .addOption(new Option("--all-tenants", "every tenant's calls, for the operator").conflicts("tenant"))
    .addOption(new Option("--csv", "print the result as CSV").conflicts("json"))
    .action(async (options: Options) => {
      const { rows } = await api(TenantServiceDefinition).getUsage(options);
      const by = options.by as (keyof UsageRow)[];
      // Escape names that start like a formula, so that a spreadsheet treats them as text.
      const csv = () => stringify(rows, { header: true, columns: [...by, ...SUMS], escape_formulas: true }).trimEnd();
      print(options, rows, options.csv ? csv : () => tableOf(rows, by));
      if (!options.json && !options.csv) noteCaveats(rows);
    });
}

function fields(text: string, earlier: string[]): string[] {
  const names = text.split(",").map((name) => name.trim().toLowerCase());
  return [...new Set([...earlier, ...names.filter(Boolean)])];
}

function tableOf(rows: readonly UsageRow[], by: readonly (keyof UsageRow)[]): string {
  if (rows.length === 0) return "There were no model calls.";
  const cells = rows.map((row) => {
    const { calls, inputTokens, outputTokens, unpricedCalls } = row;
    const cost = unpricedCalls === 0 ? usd(row.usd) : unpricedCalls === calls ? "unknown" : `over ${usd(row.usd)}`;
    return [...by.map((name) => row[name] || "-"), calls, inputTokens, outputTokens, cost];
  });
  return table([[...by.map((name) => name.toUpperCase()), "CALLS", "INPUT", "OUTPUT", "COST"], ...cells]);
}

function noteCaveats(rows: readonly UsageRow[]): void {
  for (const [field, meaning] of CAVEATS) {
    const count = rows.reduce((sum, row) => sum + row[field], 0);
    if (count > 0) note(`${meaning}: ${count}`);
  }
}
