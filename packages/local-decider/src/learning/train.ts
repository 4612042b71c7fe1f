import { hash } from "node:crypto";
import { TurnpikeError } from "@turnpike/contracts/error";
import { read } from "../reading.ts";
import { ruleLogOdds } from "../rules.ts";
import { sigmoid } from "../statistics.ts";
import { excerpt } from "../text.ts";
import { calibrate } from "./calibration.ts";
import { FOLDS, fitEnsemble } from "./ensemble.ts";
import type { Example } from "./examples.ts";
import { featuresOf, scalesOf, vectorOf } from "./features.ts";
import { formatDeciderModel, parseDeciderModel } from "./model.ts";
import { label } from "./outcomes.ts";
import { reportOn, type TrainingReport } from "./report.ts";

const MIN_PROMPTS = 10;
const MIN_EACH_SIDE = 3;
export const MAX_EXAMPLES = 200_000;

export interface Training {
  /** The content of the model file, which `parseDeciderModel` reads. */
  readonly text: string;
  readonly version: string;
  readonly report: TrainingReport;
}

/**
 * Learns the probability that nothing is lost by choosing the regular group: it succeeds, or the primary group would
 * fail too. The same examples, in any order, give the same model.
 */
export function trainDecider(examples: readonly Example[]): Training {
  checkEnough(examples);
  const described = intoFolds(examples).map((example) => {
    const message = read(excerpt(example.prompt));
    return { ...example, features: featuresOf(message), untrained: sigmoid(ruleLogOdds(message)) };
  });
  const scales = scalesOf(described.map(({ features }) => features));
  const rows = label(described.map(({ features, ...row }) => ({ ...row, vector: vectorOf(features, scales) })));

  const { weights, heldOut } = fitEnsemble(rows);
  const scored = rows.map((row, at) => ({ ...row, score: heldOut[at] ?? 0 }));
  const { bias, slope } = calibrate(scored);
  const text = formatDeciderModel({ bias, weights: weights.map((weight) => weight * slope), scales });
  const report = reportOn(scored.map((row) => ({ ...row, pSimple: sigmoid(bias + slope * row.score) })));
  return { text, version: parseDeciderModel(text).version, report };
}

/** Assigns examples to folds, so that all folds have similar outcomes and copies of a prompt stay in one fold. */
function intoFolds(examples: readonly Example[]): (Example & { fold: number })[] {
  const keyed = examples.map((example) => ({
    example,
    key: `${example.weakOk} ${example.strongOk} ${hash("sha256", example.prompt)}`,
  }));
  const sorted = keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ example }) => example);
  const copies = [...Map.groupBy(sorted, ({ prompt }) => prompt).values()];
  return copies.flatMap((same, at) => same.map((example) => ({ ...example, fold: at % FOLDS })));
}

function checkEnough(examples: readonly Example[]): void {
  if (examples.length > MAX_EXAMPLES) {
    const message = `Training takes at most ${MAX_EXAMPLES} examples, and there are ${examples.length}. Keep the newest.`;
    throw new TurnpikeError("too_large", "too_many_examples", message);
  }
  const prompts = new Set(examples.map(({ prompt }) => prompt)).size;
  const handled = examples.filter(({ weakOk }) => weakOk).length;
  const missed = examples.filter(({ weakOk, strongOk }) => weakOk === false && strongOk !== false).length;
  const lacks = (what: string) =>
    new TurnpikeError("invalid", "not_enough_examples", `${what}. Add examples, or keep the untrained default.`);
  if (prompts < MIN_PROMPTS) {
    throw lacks(`Too few examples: training needs at least ${MIN_PROMPTS} different prompts, and found ${prompts}`);
  }
  if (Math.min(handled, missed) < MIN_EACH_SIDE) {
    throw lacks(
      `The examples are one-sided: the weak (regular) model handled ${handled}, and failed ${missed} that the strong ` +
        `(primary) model did not. Training needs at least ${MIN_EACH_SIDE} of each`,
    );
  }
}
