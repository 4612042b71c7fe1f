import { sum, weightedMean } from "../statistics.ts";
import { DIMENSIONS, dot } from "./features.ts";
import { type Observation, ridge } from "./ridge.ts";

export const FOLDS = 5;
const PENALTIES = [81, 27, 9, 3, 1];

export interface Ensemble {
  readonly weights: Float64Array;
  /** Each observation's score from the fits that were not trained on it, on the same scale as scores from `weights`. */
  readonly heldOut: readonly number[];
}

/**
 * Fits a ridge regression for each penalty and each left-out fold, and averages them all into one linear score. Each
 * penalty is weighted by the likelihood of its held-out scores, which on little data is more stable than picking the
 * best penalty.
 */
export function fitEnsemble(observations: readonly (Observation & { readonly fold: number })[]): Ensemble {
  const byFold = Array.from({ length: FOLDS }, (_, left) =>
    ridge(
      observations.filter(({ fold }) => fold !== left),
      PENALTIES,
    ),
  );
  const target = standardised(observations, (at) => observations[at]?.target ?? 0).values;
  const size = sum(observations.map(({ weight }) => weight));
  const members = PENALTIES.map((_, penalty) => {
    const fits = byFold.flatMap((fit) => fit[penalty] ?? []);
    const scores = observations.map(({ vector, fold }) => dot(vector, fits[fold] ?? new Float64Array()));
    const { values, deviation } = standardised(observations, (at) => scores[at] ?? 0);
    const correlation = weightedMean(observations, (_, at) => (values[at] ?? 0) * (target[at] ?? 0));
    return { fits, scores, deviation, logLikelihood: (size * Math.max(0, correlation) ** 2) / 2 };
  });

  const best = Math.max(...members.map(({ logLikelihood }) => logLikelihood));
  const total = sum(members.map(({ logLikelihood }) => Math.exp(logLikelihood - best)));
  let weights = new Float64Array(DIMENSIONS);
  let heldOut = observations.map(() => 0);
  for (const { fits, scores, deviation, logLikelihood } of members) {
    const share = Math.exp(logLikelihood - best) / total / deviation;
    for (const fit of fits) weights = weights.map((weight, at) => weight + (share / FOLDS) * (fit[at] ?? 0));
    heldOut = heldOut.map((score, at) => score + share * (scores[at] ?? 0));
  }
  return { weights, heldOut };
}

function standardised(observations: readonly Observation[], valueAt: (index: number) => number) {
  const centre = weightedMean(observations, (_, at) => valueAt(at));
  const deviation = Math.max(1e-6, Math.sqrt(weightedMean(observations, (_, at) => (valueAt(at) - centre) ** 2)));
  return { deviation, values: observations.map((_, at) => (valueAt(at) - centre) / deviation) };
}
