import { EvalAnswer } from "@turnpike/contracts/eval";
import { describe, expect, test } from "vitest";
import { compare, gradeByChecks, pairCandidates } from "./comparison.ts";
import { simulate } from "./simulation.ts";

const failing = (code) => EvalAnswer.create({ failure: { code }, costUsd: 0 });
const ANSWERS = {
  P: EvalAnswer.create({ passed: true, costUsd: 0.01, durationMs: 100 }),
  F: EvalAnswer.create({ passed: false, costUsd: 0.03, durationMs: 300 }),
  "?": EvalAnswer.create({ costUsd: 0.01 }),
  O: failing("overloaded"),
  T: failing("context_too_large"),
};

/** Each case is its steps, such as "PP PF": the baseline's letter and then the candidate's. "--" was never run. */
function resultsOf(cases) {
  return cases.flatMap((steps, index) =>
    steps.split(" ").flatMap(([before, after], step) => {
      const [baseline, candidate] = [ANSWERS[before], ANSWERS[after]];
      if (!baseline) return [];
      return {
        caseId: `${index}`,
        step,
        baseline,
        candidate,
        gradingCostUsd: 0,
        ...gradeByChecks(baseline, candidate),
      };
    }),
  );
}
function compared(cases, results = resultsOf(cases)) {
  const stepsByCase = new Map(cases.map((steps, index) => [`${index}`, steps.split(" ").length]));
  return compare(results, { stepsByCase, isJudged: false, tolerance: 0.05 });
}
const times = (count, steps) => Array(count).fill(steps);

test.each([
  ["one case that stays right", ["PP"], "passed"],
  ["one case that breaks", ["PF"], "inconclusive"],
  ["five cases that all break", times(5, "PF"), "regressed"],
  ["one broken step in a thousand", ["PF", ...times(100, times(10, "PP").join(" "))], "passed"],
  ["ten broken steps in ten of a hundred cases", [...times(10, "PF PP PP"), ...times(90, "PP PP PP")], "regressed"],
  ["ten broken steps in one case", [times(10, "PF").join(" "), ...times(30, "PP PP PP")], "inconclusive"],
  ["a candidate that is down", times(50, "PO"), "inconclusive"],
  ["a candidate that is down for a tenth", [...times(10, "PO"), ...times(90, "PP")], "inconclusive"],
  ["a candidate whose window is too small", times(50, "PT"), "regressed"],
  ["requests that fit neither", times(50, "TT"), "inconclusive"],
  ["a check that gives no verdict", times(50, "P?"), "inconclusive"],
  ["a run that stopped half way", [...times(50, "PP"), ...times(50, "--")], "inconclusive"],
  ["a set that nobody passes", times(50, "FF"), "inconclusive"],
  ["an improvement", times(50, "FP"), "passed"],
])("the verdict on %s", (_, cases, verdict) => {
  expect(compared(cases).verdict).toBe(verdict);
});

test("the figures are paired means over the steps that both sides answered", () => {
  const comparison = compared(["PP PF", "FP PF", "PO --"]);
  expect(comparison).toMatchObject({ worse: 2, better: 1, same: 1, missing: 2, cases: 3 });
  expect(comparison.missingCauses).toEqual({ overloaded: 1, not_run: 1 });
  expect(comparison.quality).toEqual({ baseline: 0.75, candidate: 0.5, difference: -0.25, low: -1, high: 1 });
  // The two cases' mean differences are 100 and 0, so this is Student's interval for those two numbers.
  expect(comparison.latencyMs).toEqual({
    ...{ baseline: 150, candidate: 200, difference: 50 },
    ...{ low: expect.closeTo(50 - 12.706 * 50), high: expect.closeTo(50 + 12.706 * 50) },
  });
  expect(comparison.totalCostUsd).toBeCloseTo(0.15);
});

test("a cost is unknown, and not zero, if one answer has no price", () => {
  const results = resultsOf(["PP", "PP"]);
  results[1].candidate = { ...ANSWERS.P, costUsd: undefined };
  expect(compared(["PP", "PP"], results)).toMatchObject({ costUsd: undefined, totalCostUsd: undefined });
});

test("two runs are paired by step, and an unanswered step is no pass", () => {
  const paired = pairCandidates(resultsOf(["FP FP FO"]), resultsOf(["FF FP FP FP"]));
  expect(paired.map(({ outcome }) => outcome)).toEqual(["worse", "same", "missing"]);
});

describe("in simulated runs of 100 conversations", () => {
  const noisy = { cases: 100, meanSteps: 12, noise: 0.2 };

  test("an unchanged agent seldom fails, and the interval holds the truth as often as it says", () => {
    const shares = simulate({ ...noisy, loss: 0 }, 300, 1);
    expect(shares.regressed).toBeLessThan(0.03);
    expect(shares.passed).toBeGreaterThan(0.95);
    expect(shares.covered).toBeGreaterThan(0.92);
  });

  test("a loss of ten points is caught", () => {
    expect(simulate({ ...noisy, loss: 0.1 }, 100, 2).regressed).toBeGreaterThan(0.98);
  });
});
