import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { hasProxy } from "@turnpike/network/variables";
import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { note, noteUsageErrors } from "./output.ts";

/** Commands are imported lazily, so that start-up loads only the one that is run. */
const COMMANDS = new Map<string, () => Promise<{ command(): Command }>>([
  ["up", () => import("./commands/up.ts")],
  ["serve", () => import("./commands/serve.ts")],
  ["login", () => import("./commands/login.ts")],
  ["logout", () => import("./commands/logout.ts")],
  ["token", () => import("./commands/token.ts")],
  ["chat", () => import("./commands/chat.ts")],
  ["connect", () => import("./commands/connect.ts")],
  ["session", () => import("./commands/session.ts")],
  ["user", () => import("./commands/user.ts")],
  ["approval", () => import("./commands/approval.ts")],
  ["task", () => import("./commands/task.ts")],
  ["events", () => import("./commands/events.ts")],
  ["channel", () => import("./commands/channel.ts")],
  ["delivery", () => import("./commands/delivery.ts")],
  ["pairing", () => import("./commands/pairing.ts")],
  ["knowledge", () => import("./commands/knowledge.ts")],
  ["route", () => import("./commands/route.ts")],
  ["agent", () => import("./commands/agent.ts")],
  ["plan", () => import("./commands/plan.ts")],
  ["eval", () => import("./commands/eval.ts")],
  ["evidence", () => import("./commands/evidence.ts")],
  ["key", () => import("./commands/key.ts")],
  ["person", () => import("./commands/person.ts")],
  ["usage", () => import("./commands/usage.ts")],
  ["budget", () => import("./commands/budget.ts")],
  ["audit", () => import("./commands/audit.ts")],
  ["backup", () => import("./commands/backup.ts")],
  ["restore", () => import("./commands/restore.ts")],
  ["projections", () => import("./commands/projections.ts")],
  ["doctor", () => import("./commands/doctor.ts")],
  ["decider", () => import("./commands/decider.ts")],
  ["config", () => import("./commands/config.ts")],
]);

// A reader such as `head` may close the pipe early, which is not an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

const program = new Command("turnpike")
  .description("Runs a team's AI agents as a service.")
  .version(manifest.version)
  // Otherwise this `--version` would take the place of a command's own, as in `plan report --version 2`.
  .enablePositionalOptions();
// The listener of `--version` exits at once, so no command has to be loaded for it.
if (["--version", "-V"].includes(process.argv[2] ?? "")) program.parse();
const chosen = COMMANDS.get(process.argv[2] ?? "");
for (const load of chosen ? [chosen] : COMMANDS.values()) program.addCommand((await load()).command());
noteUsageErrors(program);

try {
  if (hasProxy()) (await import("@turnpike/network")).installProxies();
  await program.parseAsync();
} catch (error) {
  const hint = error instanceof TurnpikeError && error.code === "signed_out" ? " (Run `turnpike login`.)" : "";
  note(`turnpike: ${describeError(error)}${hint}`, () => process.exit(1));
}
