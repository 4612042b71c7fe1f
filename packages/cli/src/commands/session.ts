import type { Command } from "commander";
import { changeCommands } from "./session-change.ts";
import { eraseCommand } from "./session-erase.ts";
import { importCommand } from "./session-import.ts";
import { readCommands } from "./session-read.ts";
import { requestCommand } from "./session-request.ts";

export function define(command: Command): Command {
  for (const subcommand of [...readCommands(), requestCommand(), importCommand(), ...changeCommands(), eraseCommand()])
    command.addCommand(subcommand);
  return command;
}
