import { sigmoid } from "../statistics.ts";

interface Point {
  /** A score with a variance of about 1. Higher means that the primary group has more to add. */
  readonly score: number;
  /** Whether the example was simple: 1 or 0, or a probability if an outcome is unknown. */
  readonly simple: number;
  readonly weight: number;
}

/** A prior on the slope, so that a few examples that happen to separate cleanly do not give certainty. */
const SLOPE_PENALTY = 0.5;
const BISECTIONS = 16;
/** The largest absolute value of the bias and of the slope, in log-odds. */
const LIMIT = 16;

/** Platt scaling: P(simple) = sigmoid(bias + slope × score). A score that points the wrong way gets slope 0. */
export function calibrate(points: readonly Point[]): { bias: number; slope: number } {
  const gradient = (bias: number, slope: number, bySlope: boolean) => {
    let total = 0;
    for (const { score, simple, weight } of points) {
      total += weight * (simple - sigmoid(bias + slope * score)) * (bySlope ? score : 1);
    }
    return total;
  };
  const biasFor = (slope: number) => root((bias) => gradient(bias, slope, false), -LIMIT, LIMIT);
  const slope = root((slope) => gradient(biasFor(slope), slope, true) - SLOPE_PENALTY * slope, -LIMIT, 0);
  return { bias: biasFor(slope), slope };
}

/**
 * Finds by bisection where a decreasing function crosses zero, or the nearer end of the range if it does not. Unlike
 * Newton's method, bisection cannot be derailed by outliers.
 */
function root(falling: (at: number) => number, from: number, to: number): number {
  let [low, high] = [from, to];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2;
    if (falling(middle) > 0) low = middle;
    else high = middle;
  }
  return high;
}
