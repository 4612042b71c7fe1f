import { sum, weightedMean } from "../statistics.ts";
import { DIMENSIONS, dot, type SparseVector } from "./features.ts";

export interface Observation {
  readonly vector: SparseVector;
  readonly target: number;
  readonly weight: number;
}

const MAX_ITERATIONS = 60;
/** Iteration stops at this relative squared residual. The noise in the targets is far larger. */
const TOLERANCE = 1e-3;

/**
 * Fits a ridge regression to the mean-centred targets, and returns one set of weights for each penalty. It solves the
 * dual system by conjugate gradients. Each solution starts from the previous one, so put large penalties first.
 */
export function ridge(observations: readonly Observation[], penalties: readonly number[]): Float64Array[] {
  const centre = weightedMean(observations, ({ target }) => target);
  const targets = observations.map(({ target }) => target - centre);
  const goal = TOLERANCE * inner(targets, targets);
  const scratch = new Float64Array(DIMENSIONS);
  let solution = targets.map(() => 0);

  return penalties.map((penalty) => {
    const multiply = (shares: readonly number[]) => {
      combine(observations, shares, scratch);
      return observations.map(
        ({ vector, weight }, at) => dot(vector, scratch) + (penalty / weight) * (shares[at] ?? 0),
      );
    };
    let residual = plus(targets, -1, multiply(solution));
    let direction = residual;
    let error = inner(residual, residual);
    for (let iteration = 0; iteration < MAX_ITERATIONS && error > goal; iteration++) {
      const change = multiply(direction);
      const step = error / inner(direction, change);
      solution = plus(solution, step, direction);
      residual = plus(residual, -step, change);
      const nextError = inner(residual, residual);
      direction = plus(residual, nextError / error, direction);
      error = nextError;
    }
    return combine(observations, solution, new Float64Array(DIMENSIONS));
  });
}

function combine(observations: readonly Observation[], shares: readonly number[], into: Float64Array): Float64Array {
  into.fill(0);
  observations.forEach(({ vector: { indexes, values } }, row) => {
    const share = shares[row] ?? 0;
    for (let at = 0; at < indexes.length; at++) {
      const index = indexes[at] ?? 0;
      into[index] = (into[index] ?? 0) + share * (values[at] ?? 0);
    }
  });
  return into;
}

function inner(a: readonly number[], b: readonly number[]): number {
  return sum(a.map((value, at) => value * (b[at] ?? 0)));
}

function plus(a: readonly number[], factor: number, b: readonly number[]): number[] {
  return a.map((value, at) => value + factor * (b[at] ?? 0));
}
