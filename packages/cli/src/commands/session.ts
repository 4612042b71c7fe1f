import { Command } from "commander";
import { changeCommands } from "./session-change.ts";
import { eraseCommand } from "./session-erase.ts";
import { importCommand } from "./session-import.ts";
import { readCommands } from "./session-read.ts";
import { requestCommand } from "./session-request.ts";

export function command(): Command {
  const session = new Command("session").description("read, branch, stop, export, import and erase sessions");
  for (const subcommand of [...readCommands(), requestCommand(), importCommand(), ...changeCommands(), eraseCommand()])
    session.addCommand(subcommand);
  return session;
}
