import * as fc from "fast-check";
import JSON5 from "json5";
import { expect, test } from "vitest";
import { refuseRepeatedKey } from "./repeated-key.ts";

test.each([
  ["{\n agents: {},\n plans: {},\n agents: {},\n}", '"agents" stands twice, on lines 2 and 4'],
  ["{ a: [{ tools: { ask: [] }, 'tools' /* again */ : {} }] }", '"tools" stands twice, on lines 1 and 1'],
  ['{ "\\u0061": 1, // it\'s {\r\n a: 2 }', '"a" stands twice, on lines 1 and 2'],
])("%j is refused", (text, message) => {
  expect(() => refuseRepeatedKey(text)).toThrow(message);
});

test("a key in another object, a comment or a string is no repeat", () => {
  expect(() => refuseRepeatedKey('{ a: { a: 1 }, /* a: 1 */ b: [{ a: "a: //" }, { a: 2 }], // a: 1\n}')).not.toThrow();
});

test("whatever is written from a value has no repeat, and an added one is found", async () => {
  await fc.assert(
    fc.property(fc.string(), fc.jsonValue(), (key, value) => {
      const text = JSON5.stringify({ [key]: value });
      refuseRepeatedKey(text);
      expect(() => refuseRepeatedKey(`${text.slice(0, -1)},${JSON.stringify(key)}:1}`)).toThrow("stands twice");
    }),
    { seed: 1 },
  );
});
