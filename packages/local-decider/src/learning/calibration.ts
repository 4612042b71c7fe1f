import { sigmoid, sum, weightedMean } from "../statistics.ts";

interface Point {
  /** Of about unit variance. Higher means that the primary group has more to add. */
  readonly score: number;
  /** 1 or 0, or a probability where an outcome is unknown. */
  readonly simple: number;
  readonly weight: number;
}

/** A prior on the slope, so that a few examples that happen to separate cleanly do not give certainty. */
const SLOPE_PENALTY = 0.5;
const NEWTON_STEPS = 30;

/** Platt scaling: P(simple) = sigmoid(bias + slope × score). */
export function calibrate(points: readonly Point[]): { bias: number; slope: number } {
  const rate = weightedMean(points, ({ simple }) => simple);
  const flat = { bias: Math.log(rate / (1 - rate)), slope: 0 };
  const size = sum(points.map(({ weight }) => weight));
  let { bias, slope } = flat;
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const chances = points.map(({ score }) => sigmoid(bias + slope * score));
    const error = (power: number) =>
      size * weightedMean(points, ({ score, simple }, at) => (simple - (chances[at] ?? 0)) * score ** power);
    const curvature = (power: number) =>
      size * weightedMean(points, ({ score }, at) => (chances[at] ?? 0) * (1 - (chances[at] ?? 0)) * score ** power);
    const [byBias, bySlope] = [error(0), error(1) - SLOPE_PENALTY * slope];
    const [a, b, c] = [curvature(0), curvature(1), curvature(2) + SLOPE_PENALTY];
    const [moveBias, moveSlope] = [c * byBias - b * bySlope, a * bySlope - b * byBias];
    // A full Newton step can overshoot when one side is rare, so none is longer than 1.
    const divisor = Math.max(a * c - b * b, Math.hypot(moveBias, moveSlope));
    bias += moveBias / divisor;
    slope += moveSlope / divisor;
  }
  // A score that points the wrong way on held-out examples is noise.
  return slope < 0 ? { bias, slope } : flat;
}
