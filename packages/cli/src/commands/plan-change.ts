import { TurnpikeError } from "@turnpike/contracts/error";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { type Command, Option } from "commander";
import { api } from "../connection.ts";
import { PLANS } from "./plan-read.ts";
import { type ChangeOptions, changeCommand, publishCommands, readSettings, reportDraft } from "./versioned.ts";

export function changeCommands(): Command[] {
  return [
    changeCommand(PLANS, "draft", "save a draft, which takes the place of the config file's")
      .option("--file <file>", "a JSON5 file with one plan's settings")
      .option("--threshold <value>", "set the threshold, to a number or a trust preset")
      .addOption(new Option("--discard", "drop the saved draft").conflicts(["file", "threshold"]))
      .action(draft),
    ...publishCommands(PLANS),
  ];
}

async function draft(name: string, options: ChangeOptions & { file?: string; threshold?: string; discard?: boolean }) {
  const { file, threshold, discard } = options;
  if (!file && !threshold && !discard)
    throw new TurnpikeError("invalid", "no_change", "Give --file, --threshold or --discard.");
  const plans = api(PlanServiceDefinition);
  const save = async () => {
    const start = file
      ? { settings: await readSettings(PLANS, file, '{ mode: "fixed", … }'), revision: "" }
      : await latestSettings(name);
    const edit = threshold && { threshold: /^[\d.]+$/.test(threshold) ? Number(threshold) : threshold };
    return plans.saveDraft({
      name,
      revision: options.revision ?? start.revision,
      settings: { ...start.settings, ...edit },
    });
  };
  reportDraft(options, await (discard ? plans.discardDraft({ name, revision: options.revision }) : save()));
}

async function latestSettings(name: string) {
  const { active, draft, revision } = await api(PlanServiceDefinition).get({ name });
  if (draft?.source !== "api") return { settings: active?.settings ?? draft?.settings, revision };
  // Saving a stale draft with the current revision would mark it as up to date, which only the user may decide.
  return { settings: draft.settings, revision: draft.stale ? "" : revision };
}
