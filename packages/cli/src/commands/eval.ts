import type { Command } from "commander";
import { addCommand } from "./eval-add.ts";
import { runCommands } from "./eval-run.ts";
import { setCommands } from "./eval-sets.ts";

export function define(command: Command): Command {
  for (const subcommand of [addCommand(), ...runCommands(), ...setCommands()]) command.addCommand(subcommand);
  return command;
}
