import { expect, test } from "vitest";
import { closingLine } from "./totals.ts";

const file = (status, ...tests) => ({ status, assertionResults: tests.map((status) => ({ status })) });
const green = file("passed", "passed", "passed", "skipped", "todo");

test.each([
  ["a green run", [green, green], true, true, "4 passed, 0 failed, 4 skipped"],
  ["failed tests", [green, file("failed", "failed", "failed")], true, false, "2 passed, 2 failed, 2 skipped"],
  ["files that do not load", [file("failed"), file("failed")], true, false, "0 passed, 2 failed, 0 skipped"],
  ["a crashed test process", [green], true, false, "2 passed, 1 failed, 2 skipped"],
  ["a lint fault", [green], false, true, "2 passed, 1 failed, 2 skipped"],
])("the closing line for %s", (_, files, checksPassed, testsPassed, line) => {
  const reports = files.map((file) => ({ testResults: [file] }));
  expect(closingLine(reports, { checksPassed, testsPassed })).toBe(line);
});
