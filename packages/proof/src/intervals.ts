// Intervals for figures that are read once. They assume independent observations or clusters, and are not anytime-valid.

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** The normal quantile for a two-sided 95% interval. */
const Z = 1.959963984540054;

/** Returns the 95% Wilson interval for a share. With no trials it is 0 to 1. */
export function wilsonInterval(successes: number, trials: number): Interval {
  if (trials <= 0) return { low: 0, high: 1 };
  const failures = trials - successes;
  const centre = successes + Z ** 2 / 2;
  const radius = Z * Math.sqrt(Math.max(0, (successes * failures) / trials) + Z ** 2 / 4);
  return {
    low: successes <= 0 ? 0 : (centre - radius) / (trials + Z ** 2),
    high: failures <= 0 ? 1 : (centre + radius) / (trials + Z ** 2),
  };
}

/**
 * Returns a 95% interval for the mean of `count` scores from 0 to 1 that add up to `sum`. Scores with a given mean vary
 * most when each is 0 or 1, so the Wilson interval is wide enough for any of them, even if the few seen are all alike.
 */
export function meanInterval(sum: number, count: number): Interval {
  return wilsonInterval(sum, count);
}

/** The sum of some observations that depend on each other, such as those of one conversation, and how many they are. */
export interface Cluster {
  readonly sum: number;
  readonly count: number;
}

/**
 * Returns a 95% interval for the mean observation, with the cluster-robust variance of a ratio and Student's t. It is
 * undefined for fewer than two clusters.
 *
 * @param unseenSquare Is added to the squared residuals, so that a few clusters that agree do not give a width of zero.
 */
export function clusteredInterval(clusters: readonly Cluster[], unseenSquare = 0): Interval | undefined {
  const { length } = clusters;
  if (length < 2) return undefined;
  const count = clusters.reduce((total, cluster) => total + cluster.count, 0);
  const mean = clusters.reduce((total, { sum }) => total + sum, 0) / count;
  // A large cluster pulls the mean towards itself, which makes its residual too small by this factor.
  const squares = clusters.reduce(
    (total, cluster) => total + (cluster.sum - mean * cluster.count) ** 2 / (1 - cluster.count / count),
    unseenSquare,
  );
  const radius = (studentQuantile(length - 1) * Math.sqrt(squares)) / count;
  return { low: mean - radius, high: mean + radius };
}

/** The quantiles for one to four degrees of freedom, where the series below is not precise. */
const FIRST_QUANTILES = [12.706, 4.303, 3.182, 2.776];

/** Student's t for a two-sided 95% interval, by the first terms of its series in 1 / degrees. */
function studentQuantile(degrees: number): number {
  const terms = [
    Z,
    (Z ** 3 + Z) / 4,
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96,
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384,
  ];
  return FIRST_QUANTILES[degrees - 1] ?? terms.reduce((sum, term, power) => sum + term / degrees ** power, 0);
}
