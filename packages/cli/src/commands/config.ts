import { loadConfig } from "@turnpike/config";
import { Command } from "commander";
import { type JsonOption, print, resultCommand } from "../output.ts";

export function command(): Command {
  return new Command("config")
    .description("check and convert config files")
    .addCommand(resultCommand("check", "report every fault in a config file").argument("<file>").action(check));
}

async function check(file: string, options: JsonOption): Promise<void> {
  await loadConfig(file, process.env);
  print(options, { valid: true }, () => `${file} is valid.`);
}
