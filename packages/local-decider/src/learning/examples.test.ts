import { expect, test } from "vitest";
import { parseExamples, parsePrompts } from "./examples.ts";

const GOOD = '{"prompt":"a","weak_ok":true,"strong_ok":false}';

test("reads a file as people save it", () => {
  const text = `\ufeff${GOOD}\r\n\r\n  {"Prompt":"b","WEAK_OK":0,"strong_ok":"True"}\r{"prompt":"c","weak_ok":null,"strong_ok":1}`;
  expect(parseExamples(text, "f")).toStrictEqual([
    { prompt: "a", weakOk: true, strongOk: false },
    { prompt: "b", weakOk: false, strongOk: true },
    { prompt: "c", weakOk: undefined, strongOk: true },
  ]);
  expect(parsePrompts(text, "f")).toStrictEqual(["a", "b", "c"]);
});

test.each([
  ["prompt,weak_ok,strong_ok", "expected JSON Lines"],
  [`[${GOOD}]`, "expected JSON Lines"],
  ["{prompt: 1}", "Expected property name"],
  ['{"text":"a"}', '"prompt" is missing'],
  ['{"prompt":["a"]}', '"prompt" must be a string'],
  ['{"prompt":"a","weak_ok":true}', '"strong_ok" is missing'],
  ['{"prompt":"a","weak_ok":0.7,"strong_ok":true}', '"weak_ok" is 0.7'],
  ['{"prompt":"a","weak_ok":null,"strong_ok":null}', '"weak_ok" and "strong_ok" are both null'],
])("names the line of %s", (line, why) => {
  expect(() => parseExamples(`${GOOD}\n\n${line}\n`, "f.jsonl")).toThrow(`f.jsonl, line 3: ${why}`);
});
