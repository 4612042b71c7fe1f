export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** Returns the mean of `measure` over the items, weighted by each item's `weight`. */
export function weightedMean<T extends { readonly weight: number }>(
  items: readonly T[],
  measure: (item: T, index: number) => number,
): number {
  return sum(items.map((item, index) => item.weight * measure(item, index))) / sum(items.map((item) => item.weight));
}
