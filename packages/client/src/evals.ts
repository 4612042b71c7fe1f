// Regression runs in words, for the CLI and the console.
import type { EvalComparison, EvalGrading, EvalMeasure, EvalVariant } from "@turnpike/contracts/eval";
import { shortName } from "@turnpike/contracts/owned-name";
import { milliseconds, percent, usd } from "./units.ts";

export function describeVariant(variant: EvalVariant | undefined): string {
  if (!variant) return "-";
  const { agent, version, draft, draftDigest, plan, planVersion } = variant;
  return `${agent} ${draft ? `draft ${draftDigest.slice(0, 6)}` : `v${version}`} on ${plan.includes("/") ? plan : shortName(plan)}${planVersion ? ` v${planVersion}` : ""}`;
}

/** Reads a baseline as people name it: a version's number, "agent/ID" as in the HTTP APIs, a plan or a model. */
export function parseBaseline(text: string): Partial<EvalVariant> {
  if (/^[1-9]\d{0,8}$/.test(text)) return { version: Number(text) };
  return text.startsWith("agent/") ? { agent: text.slice("agent/".length) } : { plan: text };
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

export function describeOutcomes(comparison: EvalComparison): string {
  const { worse, better, same, failedByBoth, missing, missingCauses } = comparison;
  const failing = failedByBoth > 0 ? ` (${failedByBoth} failed on both sides)` : "";
  const causes = Object.entries(missingCauses).map(([cause, count]) => `${cause}: ${count}`);
  const lacking = missing > 0 ? `, ${missing} without a verdict (${causes.join(", ")})` : "";
  return `${worse} worse, ${better} better, ${same} the same${failing}${lacking}`;
}
