// Turns a run's results into a verdict. Both variants answer the same steps, so every figure is a mean of paired
// differences, and the steps of one conversation count as one cluster.
import { EvalAnswer, type EvalComparison, type EvalMeasure, type EvalResult } from "@turnpike/contracts/eval";
import { type Cluster, clusteredInterval } from "@turnpike/proof/intervals";

export const DEFAULT_TOLERANCE = 0.05;

/** The outcomes of a step, in the order in which they are shown. */
export const OUTCOMES = ["worse", "missing", "better", "same"];

/** The interval of quality allows for one more step that differs than was seen. */
const UNSEEN_STEP = 1;
/** A loss is beyond doubt if it is this many times the interval's radius, which is about three standard errors. */
const CLEAR_LOSS = 1.5;
const NO_ANSWER = EvalAnswer.create();
/** Failures that the request or the model causes, and that another try would meet again. */
const OWN_FAILURES = new Set([
  ...["context_too_large", "overflow", "ineligible", "bad_request", "bad_answer", "empty_answer", "oversized"],
  "unknown_tool",
]);

export type Grade = Pick<EvalResult, "outcome" | "missing">;
type Pair = readonly [baseline: number, candidate: number];

/**
 * The outcome of a step at which a variant gave no answer, or undefined if both did. A candidate loses by a failure of
 * its own. Any other failure, such as an outage, says nothing about it.
 */
export function gradeOfFailure(baseline: EvalAnswer, candidate: EvalAnswer): Grade | undefined {
  const failure = baseline.failure ?? candidate.failure;
  if (!failure) return undefined;
  if (baseline.failure || !OWN_FAILURES.has(failure.code)) return { outcome: "missing", missing: failure.code };
  return { outcome: baseline.passed === false ? "same" : "worse", missing: "" };
}

export function gradeByChecks(baseline: EvalAnswer, candidate: EvalAnswer): Grade {
  const ofFailure = gradeOfFailure(baseline, candidate);
  if (ofFailure?.missing) return ofFailure;
  const passed = candidate.failure ? false : candidate.passed;
  if (baseline.passed === undefined || passed === undefined) return { outcome: "missing", missing: "unchecked" };
  return { outcome: passed === baseline.passed ? "same" : passed ? "better" : "worse", missing: "" };
}

/** Pairs the candidates of two runs that were graded by checks, at the steps that both have. */
export function pairCandidates(earlier: readonly EvalResult[], later: readonly EvalResult[]): EvalResult[] {
  const keyOf = ({ caseId, step, round }: EvalResult) => `${caseId} ${step} ${round}`;
  const baselines = new Map(earlier.map((result) => [keyOf(result), result.candidate]));
  return later.flatMap((result) => {
    const baseline = baselines.get(keyOf(result));
    return baseline ? { ...result, baseline, ...gradeByChecks(baseline, result.candidate ?? NO_ANSWER) } : [];
  });
}

export interface ComparisonOptions {
  /** How many steps each case has. Those without a result count as missing. */
  readonly stepsByCase: ReadonlyMap<string, number>;
  readonly isJudged: boolean;
  readonly tolerance: number;
}

export function compare(all: readonly EvalResult[], options: ComparisonOptions): EvalComparison {
  const { stepsByCase, isJudged, tolerance } = options;
  const results = all.filter(({ caseId }) => stepsByCase.has(caseId));
  const counted = (outcome: string) => results.filter((result) => result.outcome === outcome).length;
  const [worse, better, same] = [counted("worse"), counted("better"), counted("same")];
  const steps = stepsByCase.values().reduce((sum, count) => sum + count, 0);
  const missingCauses: Record<string, number> = steps > results.length ? { not_run: steps - results.length } : {};
  for (const { missing } of results) if (missing) missingCauses[missing] = (missingCauses[missing] ?? 0) + 1;

  const graded = results.filter(({ outcome }) => outcome !== "missing");
  const answered = results.filter(({ baseline, candidate }) => !baseline?.failure && !candidate?.failure);
  const both = (read: (answer: EvalAnswer) => number | undefined) => {
    return ({ baseline = NO_ANSWER, candidate = NO_ANSWER }: EvalResult): Pair => [
      read(baseline) ?? Number.NaN,
      read(candidate) ?? Number.NaN,
    ];
  };
  const scoresOf = isJudged ? winsOf : both(({ passed }) => Number(passed === true));
  const quality = measure(graded, scoresOf, UNSEEN_STEP);
  const costs = results.flatMap((result) => [
    result.baseline?.costUsd,
    result.candidate?.costUsd,
    result.gradingCostUsd,
  ]);
  const totalCostUsd = costs.reduce((sum: number, cost) => sum + (cost ?? Number.NaN), 0);
  const figures = {
    quality: quality && { ...quality, low: withinOne(quality.low), high: withinOne(quality.high) },
    costUsd: measure(
      answered,
      both(({ costUsd }) => costUsd),
    ),
    latencyMs: measure(
      answered,
      both(({ durationMs }) => durationMs),
    ),
    ...{ worse, better, same, missing: steps - graded.length, missingCauses, cases: stepsByCase.size },
    failedByBoth: results.filter(isFailedByBoth).length,
    totalCostUsd: Number.isNaN(totalCostUsd) ? undefined : totalCostUsd,
  };
  return { ...figures, ...verdictOf(figures, withinOne(lowestQuality(graded, stepsByCase)) ?? -1, tolerance) };
}

export function isFailedByBoth({ outcome, baseline }: EvalResult): boolean {
  return outcome === "same" && baseline?.passed === false;
}

function winsOf({ outcome }: EvalResult): Pair {
  return outcome === "worse" ? [1, 0] : outcome === "better" ? [0, 1] : [0.5, 0.5];
}

function withinOne(value: number | undefined): number | undefined {
  return value === undefined ? undefined : Math.max(-1, Math.min(1, value));
}

/** Undefined if there are no results, or if a value is unknown. */
function measure(
  results: readonly EvalResult[],
  read: (result: EvalResult) => Pair,
  unseenSquare = 0,
): EvalMeasure | undefined {
  let [baseline, candidate] = [0, 0];
  const clusters = new Map<string, Cluster>();
  for (const result of results) {
    const [before, after] = read(result);
    baseline += before;
    candidate += after;
    const { sum = 0, count = 0 } = clusters.get(result.caseId) ?? {};
    clusters.set(result.caseId, { sum: sum + after - before, count: count + 1 });
  }
  const { length } = results;
  const difference = (candidate - baseline) / length;
  if (Number.isNaN(difference)) return undefined;
  const interval = clusteredInterval([...clusters.values()], unseenSquare);
  return { baseline: baseline / length, candidate: candidate / length, difference, ...interval };
}

/** The lower bound on the difference in quality, if the candidate had lost every step that has no verdict. */
function lowestQuality(graded: readonly EvalResult[], stepsByCase: ReadonlyMap<string, number>): number | undefined {
  const byCase = Map.groupBy(graded, ({ caseId }) => caseId);
  const clusters = [...stepsByCase].map(([id, count]) => {
    const gains = (byCase.get(id) ?? []).map(winsOf).map(([lost, won]) => won - lost);
    return { count, sum: gains.reduce((sum, gain) => sum + gain, gains.length - count) };
  });
  return clusteredInterval(clusters, UNSEEN_STEP)?.low;
}

function verdictOf(
  { quality, worse, missing }: Pick<EvalComparison, "quality" | "worse" | "missing">,
  lowest: number,
  tolerance: number,
): Pick<EvalComparison, "verdict" | "explanation"> {
  const said = (verdict: string, explanation: string) => ({ verdict, explanation });
  const points = (share: number) => `${Number((100 * share).toFixed(1))} points`;
  if (!quality) return said("inconclusive", "No step has a verdict.");
  const { difference, high = Infinity } = quality;
  // Chance puts the interval below zero in one run of forty. So a loss within the tolerance has to be clearer than that.
  if (difference + (lowest >= -tolerance ? CLEAR_LOSS : 1) * (high - difference) < 0) {
    return said("regressed", `Quality is ${points(-difference)} lower, which is more than chance explains.`);
  }
  if (quality.baseline === 0 && quality.candidate === 0) {
    return said("inconclusive", "Neither variant passed any step, so the set cannot tell them apart.");
  }
  if (worse === 0 && missing === 0) {
    const doubt = ` The set is too small to rule out a loss of up to ${points(-lowest)} on other conversations.`;
    return said("passed", `No step is worse.${lowest < -Math.max(tolerance, DEFAULT_TOLERANCE) ? doubt : ""}`);
  }
  const allowed = `the tolerance of ${points(tolerance)}`;
  if (lowest >= -tolerance) return said("passed", `Any loss of quality is within ${allowed}.`);
  const advice =
    missing > 0
      ? `Steps without a verdict count as lost, and there are ${missing}.`
      : "Read the worse steps. If they are noise, more cases or repeats (--repeat) will average it out.";
  return said("inconclusive", `A loss of up to ${points(-lowest)} is possible, which is over ${allowed}. ${advice}`);
}
