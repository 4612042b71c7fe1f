import { AdminServiceDefinition } from "@turnpike/contracts/admin_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { type JsonOption, print, resultCommand } from "../output.ts";
import { progress } from "../progress.ts";

export function define(command: Command): Command {
  return command.addCommand(
    resultCommand("rebuild", "fill new tables from the log, and swap them in while serving").action(rebuild),
  );
}

async function rebuild(options: JsonOption): Promise<void> {
  const report = progress("Rebuilding");
  for await (const { sequence, head, done } of api(AdminServiceDefinition).rebuildProjections({})) {
    if (done) return print(options, { sequence }, () => `Rebuilt the projections, up to commit ${sequence}.`);
    report(sequence, head);
  }
  throw new TurnpikeError("unavailable", "rebuild_unseen", "The rebuild goes on. Run this again to follow it.");
}
