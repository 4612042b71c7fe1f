import { expect, test } from "vitest";
import { unknownName } from "./unknown-name.ts";

const known = ["main", "support", "pdf", "timeoutMs"];

test.each([
  ["suport", 'did you mean "support"?'],
  ["MAIN", 'did you mean "main"?'],
  ["pfd", 'did you mean "pdf"?'],
  ["time", 'did you mean "timeoutMs"?'],
  ["billing", "expected one of main, support, pdf, timeoutMs."],
  ["x", "expected one of main, support, pdf, timeoutMs."],
])("%s: %s", (name, hint) => {
  expect(unknownName("agent", name, known)).toBe(`unknown agent "${name}"; ${hint}`);
});

test("neither a huge name nor a long list is repeated whole", () => {
  const many = Array.from({ length: 500 }, (_, index) => `a${index}`);
  expect(unknownName("agent", "z".repeat(1_000_000), many)).toMatch(/^unknown agent "z{100}"; .* a19 and 480 more\.$/);
});
