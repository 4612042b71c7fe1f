import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { hasProxy } from "@turnpike/network/variables";
import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { COMMANDS } from "./commands.ts";
import { note, noteUsageErrors } from "./output.ts";

// A reader such as `head` may close the pipe early, which is not an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

const program = new Command("turnpike")
  .description("Runs a team's AI agents as a service.")
  .version(manifest.version)
  // Otherwise this `--version` would take the place of a command's own, as in `plan report --version 2`.
  .enablePositionalOptions();
// Only the command that is run, or whose help is asked for, is loaded.
const chosen = process.argv.slice(2).find((word) => !word.startsWith("-") && word !== "help");
for (const [name, description, load] of COMMANDS) {
  const command = new Command(name).description(description);
  program.addCommand(name === chosen ? (await load()).define(command) : command);
}
noteUsageErrors(program);

try {
  if (hasProxy()) (await import("@turnpike/network")).installProxies();
  await program.parseAsync();
} catch (error) {
  const hint = error instanceof TurnpikeError && error.code === "signed_out" ? " (Run `turnpike login`.)" : "";
  note(`turnpike: ${describeError(error)}${hint}`, () => process.exit(1));
}
