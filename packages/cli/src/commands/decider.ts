import { isUtf8 } from "node:buffer";
import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { parseDeciderModel, scorePrompt } from "@turnpike/local-decider";
import {
  type Example,
  parseExamples,
  parsePrompts,
  type TrainingReport,
  trainDecider,
} from "@turnpike/local-decider/learning";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { recordedExamples } from "../evidence/examples.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, note, print, resultCommand, table } from "../output.ts";

interface TrainOptions extends JsonOption {
  readonly out: string;
  readonly plan?: string;
  readonly fromVersion?: number;
}

export function define(command: Command): Command {
  return command
    .addCommand(
      resultCommand("train", "learn which prompts the regular group can be trusted with")
        .argument("[file]", "JSON Lines with prompt, weak_ok and strong_ok")
        .option("--plan <name>", "learn from this plan's scored and judged stages, in place of a file")
        .option("--from-version <n>", "with --plan, leave out older versions, which ran other models", positiveInteger)
        .requiredOption("--out <model>", "where to write the model")
        .action(train),
    )
    .addCommand(
      resultCommand("score", "print each prompt's P(simple), one a line")
        .argument("<file>", "JSON Lines with prompt")
        .option("--model <model>", "a trained model, in place of the untrained default")
        .action(score),
    );
}

async function train(file: string | undefined, options: TrainOptions): Promise<void> {
  const { out } = options;
  const { text, version, report } = trainDecider(await examplesFor(file, options));
  await writeFile(out, text);
  for (const warning of report.warnings) note(`warning: ${warning}`);
  const heading = `Wrote ${out}, version ${version}, from ${report.examples} examples.`;
  print(options, { model: out, version, ...report }, () => `${heading}\n\n${describe(report)}`);
}

async function examplesFor(file: string | undefined, { plan, fromVersion, out }: TrainOptions): Promise<Example[]> {
  const misuse = (message: string) => new TurnpikeError("invalid", "invalid_arguments", message);
  if (file === undefined) {
    if (plan === undefined) throw misuse("Give a file of examples, or --plan NAME.");
    return examplesOfPlan(plan, fromVersion ?? 1);
  }
  if (plan !== undefined || fromVersion !== undefined) throw misuse("Give a file or --plan and its options, not both.");
  if (resolve(file) === resolve(out)) throw misuse(`--out would overwrite the examples in ${file}.`);
  return parseExamples(await readText(file), file);
}

async function examplesOfPlan(plan: string, fromVersion: number): Promise<Example[]> {
  const evidence = api(EvidenceServiceDefinition);
  const { examples, judged } = await recordedExamples((page) => evidence.listExamples({ plan, ...page }), fromVersion);
  note(`Plan ${plan} has ${examples.length - judged} scored and ${judged} judged stages to learn from.`);
  if (examples.length === 0) note('Rules give no examples. Set "shadow" in the plan, add a check, or give feedback.');
  return examples;
}

async function score(file: string, options: JsonOption & { readonly model?: string }): Promise<void> {
  const model = options.model === undefined ? undefined : parseDeciderModel(await readText(options.model));
  const scores = parsePrompts(await readText(file), file).map((prompt) => scorePrompt(prompt, model));
  print(options, scores, () => scores.map((pSimple) => pSimple.toFixed(6)).join("\n"));
}

function describe({ rated, heldOut, calibrationError, thresholds }: TrainingReport): string {
  const percent = (share?: number) => (share === undefined ? "-" : `${(100 * share).toFixed(1)}%`);
  const rankings = Object.entries({ ...heldOut, random: { apgr: 0.5, auc: 0.5 } });
  return [
    `Held out, over ${rated} rated examples (calibration error ${calibrationError.toFixed(3)}):`,
    table([
      ["RANKED BY", "APGR", "AUC"],
      ...rankings.map(([name, { apgr, auc }]) => [name, apgr?.toFixed(3) ?? "-", auc.toFixed(3)]),
    ]),
    table([
      ["THRESHOLD", "SENT TO REGULAR", "OF THOSE, NOTHING LOST"],
      ...thresholds.map(({ threshold, regular, simple }) => [threshold, percent(regular), percent(simple)]),
    ]),
  ].join("\n\n");
}

async function readText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((error) => {
    throw new TurnpikeError("invalid", "unreadable_file", `Cannot read ${file}: ${describeError(error)}`);
  });
  if (!isUtf8(bytes)) throw new TurnpikeError("invalid", "not_utf8", `${file} is not UTF-8 text. Save it as UTF-8.`);
  return bytes.toString();
}
