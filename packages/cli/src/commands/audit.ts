import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, print, resultCommand, table, time } from "../output.ts";

export function command(): Command {
  return resultCommand("audit", "list administrative actions, the newest first")
    .option("--tenant <name>", "only this tenant's")
    .option("--limit <count>", "the most to list", positiveInteger, 100)
    .action(async (options: JsonOption & { tenant?: string; limit: number }) => {
      const { entries } = await api(KeyServiceDefinition).listAudit(options);
      print(options, entries, () => {
        const rows = entries.map(({ timeMs, tenant, actor, action, target, failure }) => {
          return [time(timeMs), tenant, actor, action, target, failure && `failed: ${failure}`];
        });
        return table([["TIME", "TENANT", "BY", "ACTION", "TARGET", ""], ...rows]);
      });
    });
}
