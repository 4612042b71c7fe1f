import { caveatsOf, costOfRow, csvOptions, fieldsOf } from "@turnpike/client/usage";
import { TenantServiceDefinition, type UsageRow } from "@turnpike/contracts/tenant";
import { type Command, Option } from "commander";
import { stringify } from "csv-stringify/sync";
import { api } from "../connection.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, note, print, table, withJson } from "../output.ts";

interface Options extends JsonOption {
  readonly by: string[];
  readonly from?: string;
  readonly to?: string;
  readonly key?: string;
  readonly top?: number;
  readonly tenant?: string;
  readonly allTenants?: boolean;
  readonly csv?: boolean;
}

export function define(command: Command): Command {
  return withJson(command)
    .option("--by <fields>", "any of tenant, person, key, user, agent, plan, model, purpose and day", fields, [])
    .option("--from <day>", "the first day, such as 2027-01-01, in UTC")
    .option("--to <day>", "the last day, which is included")
    .option("--key <name>", "only the calls of this key, person (by e-mail address) or service")
    .option("--top <count>", "only this many rows, the highest cost first", positiveInteger)
    .option("--tenant <name>", "another tenant than your key's")
    .addOption(new Option("--all-tenants", "every tenant's calls, for the operator").conflicts("tenant"))
    .addOption(new Option("--csv", "print the result as CSV").conflicts("json"))
    .action(async (options: Options) => {
      const { rows } = await api(TenantServiceDefinition).getUsage(options);
      const by = options.by as (keyof UsageRow)[];
      const csv = () => stringify(rows, csvOptions(rows, by)).trimEnd();
      print(options, rows, options.csv ? csv : () => tableOf(rows, fieldsOf(rows, by)));
      if (!options.json && !options.csv) for (const caveat of caveatsOf(rows)) note(caveat);
    });
}

function fields(text: string, earlier: string[]): string[] {
  const names = text.split(",").map((name) => name.trim().toLowerCase());
  return [...new Set([...earlier, ...names.filter(Boolean)])];
}

function tableOf(rows: readonly UsageRow[], by: readonly (keyof UsageRow)[]): string {
  if (rows.length === 0) return "There were no model calls.";
  const cells = rows.map((row) => {
    const names = by.map((name) => (name === "key" && row.person ? `${row.key} (${row.person})` : row[name] || "-"));
    return [...names, row.calls, row.inputTokens, row.outputTokens, costOfRow(row)];
  });
  return table([[...by.map((name) => name.toUpperCase()), "CALLS", "INPUT", "OUTPUT", "COST"], ...cells]);
}
