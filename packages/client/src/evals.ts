// Regression runs in words, for the CLI and the console.
import type { EvalComparison, EvalGrading, EvalMeasure, EvalVariant } from "@turnpike/contracts/eval";
import { shortName } from "@turnpike/contracts/owned-name";
import { milliseconds, percent, usd } from "./units.ts";

export function describeVariant(variant: EvalVariant | undefined): string {
  if (!variant) return "-";
  const { agent, version, draft, plan, planVersion } = variant;
  return `${agent} ${draft ? "draft" : `v${version}`} on ${plan.includes("/") ? plan : shortName(plan)}${planVersion ? ` v${planVersion}` : ""}`;
}

export function describeGrading(grading: EvalGrading | undefined): string {
  if (grading?.judge) return `the judge ${grading.judge.model || grading.judge.url || "service"}`;
  return grading?.ignoresArguments ? "checks that ignore arguments" : "checks";
}

export interface MeasureRow {
  readonly label: string;
  readonly baseline: string;
  readonly candidate: string;
  readonly difference: string;
  readonly interval: string;
}

/** Quality, cost and latency, side by side. */
export function measureRows({ quality, costUsd, latencyMs }: EvalComparison, isJudged: boolean): MeasureRow[] {
  const points = (share: number) => `${(100 * share).toFixed(1)} points`;
  return [
    rowOf(isJudged ? "Steps won (a tie is half)" : "Steps passed", quality, percent, points),
    rowOf("Cost per step", costUsd, usd),
    rowOf("Latency per step", latencyMs, milliseconds),
  ];
}

type Format = (value: number) => string;

function rowOf(label: string, measure: EvalMeasure | undefined, level: Format, change = level): MeasureRow {
  if (!measure) return { label, baseline: "unknown", candidate: "unknown", difference: "-", interval: "-" };
  const { baseline, candidate, difference, low, high } = measure;
  const signed = (value: number) => {
    const size = change(Math.abs(value));
    return /[1-9]/.test(size) ? `${value < 0 ? "-" : "+"}${size}` : size;
  };
  const interval = low === undefined || high === undefined ? "needs two cases" : `${signed(low)} to ${signed(high)}`;
  return { label, baseline: level(baseline), candidate: level(candidate), difference: signed(difference), interval };
}

export function describeOutcomes({ worse, better, same, missing, missingCauses }: EvalComparison): string {
  const causes = Object.entries(missingCauses).map(([cause, count]) => `${cause}: ${count}`);
  const lacking = missing > 0 ? `, ${missing} without a verdict (${causes.join(", ")})` : "";
  return `${worse} worse, ${better} better, ${same} the same${lacking}`;
}
