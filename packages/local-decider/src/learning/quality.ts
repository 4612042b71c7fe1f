import { clamp, mean, sum } from "../statistics.ts";

export interface Rated {
  readonly pSimple: number;
  readonly weakOk: boolean;
  readonly strongOk: boolean;
}

export interface Forecast {
  readonly pSimple: number;
  /** Whether the example was simple: 1 or 0, or a probability if an outcome is unknown. */
  readonly simple: number;
}

const GRID = 10;

/**
 * Average performance gap recovered, as RouteLLM defines it. Send the least simple 0%, 10%, … 100% of the rows to the
 * strong model, plot the share of its lead over the weak model that is recovered, and take the area under that curve.
 * Random routing gives 0.5. Rows with equal scores share their outcomes. Undefined if the strong model has no lead.
 */
export function apgr(rows: readonly Rated[]): number | undefined {
  const lead = (some: readonly Rated[]) => sum(some.map((row) => Number(row.strongOk) - Number(row.weakOk)));
  const gap = lead(rows);
  if (gap <= 0) return undefined;
  const ties = ranked(rows).map((tied) => ({ size: tied.length, won: lead(tied) }));
  let area = 0;
  for (let point = 1; point <= GRID; point++) {
    let left = (rows.length * point) / GRID;
    for (const { size, won } of ties) {
      area += won * clamp(left / size, 0, 1) * (point === GRID ? 0.5 : 1);
      left -= size;
    }
  }
  return area / GRID / gap;
}

/** The mean distance between P(simple) and the share that was simple, over ten bands of probability. */
export function calibrationError(rows: readonly Forecast[]): number {
  const bands = Map.groupBy(rows, ({ pSimple }) => Math.floor(pSimple * GRID)).values();
  return sum([...bands].map((band) => Math.abs(sum(band.map((row) => row.pSimple - row.simple))))) / rows.length;
}

/** The probability that a simple example is rated above one that is not simple. Random ratings give 0.5. */
export function auc(rows: readonly Forecast[]): number {
  let hardBelow = 0;
  let pairs = 0;
  for (const tied of ranked(rows)) {
    const simple = sum(tied.map((row) => row.simple));
    pairs += simple * (hardBelow + (tied.length - simple) / 2);
    hardBelow += tied.length - simple;
  }
  return pairs / (hardBelow * (rows.length - hardBelow));
}

/** What a threshold would have done: the share sent to the regular group, and how much of that was simple. */
export function splitAt(threshold: number, rows: readonly Forecast[]) {
  const sent = rows.filter(({ pSimple }) => pSimple >= threshold);
  const simple = sent.length > 0 ? mean(sent.map((row) => row.simple)) : undefined;
  return { threshold, regular: sent.length / rows.length, simple };
}

/** Groups rows that have equal P(simple), and orders the groups from the least simple. */
function ranked<T extends { readonly pSimple: number }>(rows: readonly T[]): T[][] {
  return [...Map.groupBy(rows, (row) => row.pSimple)].sort(([a], [b]) => a - b).map(([, tied]) => tied);
}
