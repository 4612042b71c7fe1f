import type { Command } from "commander";
import { changeCommands } from "./plan-change.ts";
import { evidenceCommands } from "./plan-evidence.ts";
import { pairCommands } from "./plan-pairs.ts";
import { proofCommand } from "./plan-proof.ts";
import { readCommands } from "./plan-read.ts";

export function define(command: Command): Command {
  for (const subcommand of [...readCommands(), ...changeCommands(), ...evidenceCommands(), ...pairCommands()])
    command.addCommand(subcommand);
  return command.addCommand(proofCommand());
}
