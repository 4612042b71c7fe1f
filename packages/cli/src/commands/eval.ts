import { Command } from "commander";
import { addCommand } from "./eval-add.ts";
import { runCommands } from "./eval-run.ts";
import { setCommands } from "./eval-sets.ts";

export function command(): Command {
  const group = new Command("eval").description("keep regression sets, and test an agent's changes on them");
  for (const subcommand of [addCommand(), ...runCommands(), ...setCommands()]) group.addCommand(subcommand);
  return group;
}
