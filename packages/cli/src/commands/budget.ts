import { usd } from "@turnpike/client/units";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { type JsonOption, print, resultCommand, table, time } from "../output.ts";

export function command(): Command {
  return resultCommand("budget", "show what a tenant has spent of its budget")
    .option("--tenant <name>", "another tenant than your key's")
    .action(async (options: JsonOption & { tenant?: string }) => {
      const status = await api(TenantServiceDefinition).getBudget(options);
      const { tenant, spent, maxUsd, maxTokens } = status;
      print(options, status, () => {
        if (!spent) return `Tenant "${tenant}" has no budget.`;
        return table([
          ["Tenant", tenant],
          ["Cost", maxUsd === undefined ? usd(spent.usd) : `${usd(spent.usd)} of ${usd(maxUsd)}`],
          ["Tokens", maxTokens === undefined ? spent.tokens : `${spent.tokens} of ${maxTokens}`],
          ["Renews", time(spent.endMs)],
        ]);
      });
    });
}
