import { Command } from "commander";
import { changeCommands } from "./session-change.ts";
import { importCommand } from "./session-import.ts";
import { readCommands } from "./session-read.ts";

export function command(): Command {
  const session = new Command("session").description("read, branch, stop, export and import sessions");
  for (const subcommand of [...readCommands(), importCommand(), ...changeCommands()]) session.addCommand(subcommand);
  return session;
}
