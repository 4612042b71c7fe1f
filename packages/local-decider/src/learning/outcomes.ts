import { clamp, mean } from "../statistics.ts";
import type { Example } from "./examples.ts";
import { dot, type SparseVector } from "./features.ts";
import { ridge } from "./ridge.ts";

export interface TrainingRow extends Example {
  readonly vector: SparseVector;
  /** The untrained default's P(simple). */
  readonly untrained: number;
}

export interface Labels {
  /** The primary group's outcome minus the regular group's. Ranking by this gain makes the best use of spending. */
  readonly target: number;
  /** Whether nothing was lost by choosing the regular group. P(simple) is the probability of this. */
  readonly simple: number;
  readonly weight: number;
}

/** The weight of a row whose prompt the regular group never ran. */
const UNTRIED_WEIGHT = 0.1;
const STRONG_PENALTY = 5;

/**
 * Labels rows, estimating the outcomes that are unknown.
 *
 * A router gives the regular group only work that looks easy, so the group's record says nothing about hard work, and
 * extrapolating from it would send the group everything. For a prompt that the regular group never ran, the untrained
 * default's estimate is used, with a weight low enough for real outcomes on similar prompts to overrule it.
 */
export function label<T extends TrainingRow>(rows: readonly T[]): (T & Labels)[] {
  const estimateStrong = rows.some(({ strongOk }) => strongOk === undefined) ? strongEstimator(rows) : () => 1;
  return rows.map((row) => {
    const strong = row.strongOk === undefined ? estimateStrong(row.vector) : Number(row.strongOk);
    const weak = row.weakOk === undefined ? row.untrained : Number(row.weakOk);
    const weight = row.weakOk === undefined ? UNTRIED_WEIGHT : 1;
    return { ...row, target: strong - weak, simple: 1 - (1 - weak) * strong, weight };
  });
}

function strongEstimator(rows: readonly TrainingRow[]): (vector: SparseVector) => number {
  const known = rows.flatMap(({ vector, strongOk }) =>
    strongOk === undefined ? [] : [{ vector, target: Number(strongOk), weight: 1 }],
  );
  // The prior is that the primary group succeeds, with the weight of ten examples.
  const rate = mean([...known.map(({ target }) => target), ...Array<number>(10).fill(1)]);
  const [weights] = known.length > 0 ? ridge(known, [STRONG_PENALTY]) : [];
  return (vector) => clamp(rate + (weights ? dot(vector, weights) : 0), 0, 1);
}
