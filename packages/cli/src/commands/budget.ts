import { percentSpent, spentOfBudget } from "@turnpike/client/usage";
import { type BudgetStatus, TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { type Command, Option } from "commander";
import { api } from "../connection.ts";
import { type JsonOption, note, print, table, time, withJson } from "../output.ts";

interface Options extends JsonOption {
  readonly key?: string;
  readonly all?: boolean;
  readonly tenant?: string;
  readonly allTenants?: boolean;
}

export function define(command: Command): Command {
  return withJson(command)
    .option("--key <name>", "the budget of another key, person or service than you")
    .addOption(new Option("--all", "the budget of every key, person and service").conflicts("key"))
    .option("--tenant <name>", "another tenant than your key's")
    .addOption(
      new Option("--all-tenants", "every budget of every tenant, for the operator").conflicts(["tenant", "key"]),
    )
    .action((options: Options) => (options.all || options.allTenants ? list(options) : show(options)));
}

async function show(options: Options): Promise<void> {
  const status = await api(TenantServiceDefinition).getBudget(options);
  const budgets = [status.caller ?? [], status.spent ? status : []].flat();
  const caller = options.key ? `, and neither has "${options.key}"` : options.tenant ? "" : ", and neither have you";
  print(options, status, () =>
    budgets.length > 0 ? tableOf(budgets) : `Tenant "${status.tenant}" has no budget${caller}.`,
  );
  if (!options.json) for (const { warning } of budgets) if (warning) note(warning);
}

async function list(options: Options): Promise<void> {
  const { budgets } = await api(TenantServiceDefinition).listBudgets(options);
  print(options, budgets, () => (budgets.length > 0 ? tableOf(budgets) : "There are no budgets."));
}

function tableOf(budgets: readonly BudgetStatus[]): string {
  const rows = budgets.map((budget) => {
    const { tenant, key, person, per, state, spent } = budget;
    const owner = person ?? (key || "(whole tenant)");
    return [tenant, owner, spentOfBudget(budget), per, percentSpent(budget), state, time(spent?.endMs ?? 0)];
  });
  return table([["TENANT", "CALLER", "SPENT", "PER", "SHARE", "STATE", "RENEWS"], ...rows]);
}
