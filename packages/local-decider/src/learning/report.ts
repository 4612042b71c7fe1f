import type { Example } from "./examples.ts";
import { apgr, auc, calibrationError, type Forecast, splitAt } from "./quality.ts";

/** The thresholds of the trust presets whose effect depends on the model. */
const THRESHOLDS = [0.9, 0.8, 0.65, 0.5];
const FEW_EXAMPLES = 300;

interface Ranking {
  /** Absent if no example has both outcomes, or if the strong model has no lead on those that do. */
  readonly apgr?: number;
  readonly auc: number;
}

/** How a model does on examples that its weights were not fitted to. */
export interface TrainingReport {
  readonly examples: number;
  /** How many examples have a known outcome for the regular group. The figures below cover only those. */
  readonly rated: number;
  readonly heldOut: Record<"trained" | "untrained" | "length", Ranking>;
  readonly calibrationError: number;
  readonly thresholds: readonly ReturnType<typeof splitAt>[];
  readonly warnings: readonly string[];
}

type Row = Example & Forecast & { readonly untrained: number };

export function reportOn(all: readonly Row[]): TrainingReport {
  const rows = all.filter(({ weakOk }) => weakOk !== undefined);
  const heldOut = {
    trained: ranking(rows, ({ pSimple }) => pSimple),
    untrained: ranking(rows, ({ untrained }) => untrained),
    length: ranking(rows, ({ prompt }) => -prompt.length),
  };
  const warnings = [];
  if (rows.length < FEW_EXAMPLES) {
    warnings.push(`With only ${rows.length} rated examples these figures are rough. Aim for ${FEW_EXAMPLES} or more.`);
  }
  if (heldOut.trained.auc <= Math.max(0.5, heldOut.untrained.auc)) {
    warnings.push("On held-out examples this model ranks no better than chance or the untrained default.");
  }
  return {
    examples: all.length,
    rated: rows.length,
    heldOut,
    calibrationError: calibrationError(rows),
    thresholds: THRESHOLDS.map((threshold) => splitAt(threshold, rows)),
    warnings,
  };
}

function ranking(rows: readonly Row[], rate: (row: Row) => number): Ranking {
  const rated = rows.map((row) => ({ ...row, pSimple: rate(row) }));
  const paired = rated.flatMap(({ pSimple, weakOk, strongOk }) =>
    weakOk === undefined || strongOk === undefined ? [] : [{ pSimple, weakOk, strongOk }],
  );
  return { apgr: apgr(paired), auc: auc(rated) };
}
