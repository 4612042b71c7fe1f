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
  /** What the primary group adds: its outcome less the regular group's. Ranking by this spends best. */
  readonly target: number;
  /** Whether nothing was lost by choosing the regular group. P(simple) is the probability of this. */
  readonly simple: number;
  readonly weight: number;
}

/** How much a row counts when the regular group never ran it. */
const UNTRIED_WEIGHT = 0.1;
const STRONG_PENALTY = 5;

/**
 * Labels rows, estimating the outcomes that are unknown.
 *
 * A router gives the regular group only what looks easy, so its record says nothing about hard work, and extending
 * that record would send it everything. Where it never ran, the untrained default's opinion stands in, lightly enough
 * for real outcomes on similar prompts to overrule it.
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
  // The primary group is presumed to succeed, by as much as ten examples would show.
  const rate = mean([...known.map(({ target }) => target), ...Array<number>(10).fill(1)]);
  const [weights] = known.length > 0 ? ridge(known, [STRONG_PENALTY]) : [];
  return (vector) => clamp(rate + (weights ? dot(vector, weights) : 0), 0, 1);
}
