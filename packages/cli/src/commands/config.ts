import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { accountsOf, type Config, loadConfig, readJson5 } from "@turnpike/config";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { escapeJson } from "@turnpike/contracts/terminal";
import { configBudgetWarnings } from "@turnpike/plans/shadow-budget";
import { unreachableRoutes } from "@turnpike/routing";
import type { Command } from "commander";
import JSON5 from "json5";
import { type JsonOption, note, print, resultCommand } from "../output.ts";
import { uncallableProviders } from "../uncallable.ts";
import { unknownInLists } from "../unknown-in-lists.ts";

export function define(command: Command): Command {
  return command
    .addCommand(
      resultCommand("check", "report the faults in a config file")
        .argument("[file]", "the config file", "turnpike.json5")
        .action(check),
    )
    .addCommand(
      resultCommand("import", "print an openclaw.json as a turnpike.json5, and list what it could not carry")
        .argument("<file>")
        .action(convert),
    );
}

async function check(file: string, options: JsonOption): Promise<void> {
  const config = await loadConfig(file, process.env);
  const unreachable = unreachableRoutes(config);
  if (unreachable.length > 0) {
    throw new TurnpikeError("invalid", "bad_config", `${file} is not valid:\n  ${unreachable.join("\n  ")}`);
  }
  // Agents are often written before their bots exist, so a missing account is only a warning.
  for (const line of unreachableRoutes(config, accountsOf(config.channels))) note(line);
  for (const line of uncallableProviders(config, process.env)) note(line);
  for (const line of configBudgetWarnings(config)) note(line);
  for (const line of unknownInLists(config)) note(line);
  await checkTools(config);
  await checkTrainedModels(config, dirname(file));
  print(options, { valid: true }, () => `${file} is valid.`);
}

/** Runs the checks that tool-executor runs at start-up: throws its errors and prints its warnings. */
async function checkTools(config: Config): Promise<void> {
  const [{ unknownTools }, { instructionsOf }] = await Promise.all([
    import("@turnpike/tools"),
    import("@turnpike/tools/instructions"),
  ]);
  for (const [id, agent] of Object.entries(config.agents)) {
    for (const problem of unknownTools(agent, config)) note(`agents.${id}.tools: ${problem}`);
    await instructionsOf(agent, note);
  }
}

/** Throws if a plan's local decider has a model file that publishing the plan would reject. */
async function checkTrainedModels({ plans, deciders }: Config, folder: string): Promise<void> {
  for (const name of Object.values(plans).flatMap((plan) => ("decider" in plan ? [plan.decider] : []))) {
    const decider = deciders[name];
    if (decider?.protocol !== "local") continue;
    const { parseDeciderModel } = await import("@turnpike/local-decider");
    try {
      parseDeciderModel(await readFile(resolve(folder, decider.file), "utf8"));
    } catch (cause) {
      throw new TurnpikeError("invalid", "bad_config", `deciders.${name}.file: ${describeError(cause)}`, { cause });
    }
  }
}

async function convert(file: string, options: JsonOption): Promise<void> {
  const { convertOpenClawConfig } = await import("@turnpike/importers");
  const converted = convertOpenClawConfig(await readJson5(file));
  print(options, converted, () => escapeJson(JSON5.stringify(converted.config, { space: 2, quote: '"' })));
  if (!options.json && converted.notCarried.length > 0) note(`Not carried:\n  ${converted.notCarried.join("\n  ")}`);
}
