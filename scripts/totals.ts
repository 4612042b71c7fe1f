import type { JsonTestResults } from "vitest/node";

/**
 * `N passed, N failed, N skipped` over vitest's reports. What fails outside any test counts as one failure,
 * so a red run never says "0 failed": a file that does not load, a crashed test process, lint or types.
 */
export function closingLine(reports: JsonTestResults[], run: { checksPassed: boolean; testsPassed: boolean }): string {
  const statuses = reports
    .flatMap((report) => report.testResults)
    .flatMap((file) => {
      const tests = file.assertionResults.map((test) => test.status);
      return file.status === "failed" && !tests.includes("failed") ? [...tests, "failed"] : tests;
    });
  if (!run.testsPassed && !statuses.includes("failed")) statuses.push("failed");
  if (!run.checksPassed) statuses.push("failed");

  const passed = statuses.filter((status) => status === "passed").length;
  const failed = statuses.filter((status) => status === "failed").length;
  return `${passed} passed, ${failed} failed, ${statuses.length - passed - failed} skipped`;
}
