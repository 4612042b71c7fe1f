import { countTokens as exactly } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { countTokens } from "./index.ts";

test("text that spells a special token is counted as text", () => {
  expect(countTokens("<|endoftext|>")).toBeGreaterThan(1);
});

test("a long mixed text is sampled to within 5%", () => {
  const pieces = [
    "The launch moved because two suppliers were late. ",
    "委员会同意推迟发布，并重新评估预算。",
    '{"id":"9f3c2a71","qty":12},',
  ];
  const text = pieces.map((piece) => piece.repeat(60_000 / piece.length)).join("");
  expect(Math.abs(countTokens(text) / exactly(text) - 1)).toBeLessThan(0.05);
});
