import type { JsonTestResults } from "vitest/node";

/**
 * Sums vitest's reports into `N passed, N failed, N skipped`. A failure that belongs to no test (a file that does not
 * load, a crashed test process, lint or types) counts as one, so that a failed run never says "0 failed".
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
