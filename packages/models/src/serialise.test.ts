import * as fc from "fast-check";
import { expect, test } from "vitest";
import { serialise } from "./serialise.ts";

const padding = "x".repeat(9000);
const tricky = fc.array(fc.constantFrom('"', "\\", "[", "]", "{", "}", ",", "é", "a".repeat(31)), { maxLength: 30 });
const element = fc.oneof(
  fc.jsonValue({ maxDepth: 3 }),
  fc.record({ content: tricky.map((pieces) => pieces.join("")) }),
);

test("whatever is kept, changed, dropped or moved, the result reads as JSON.stringify's does", async () => {
  const edit = fc.constantFrom("keep", "keep", "change", "drop", "repeat");
  const lists = fc.array(fc.tuple(element, edit));
  const property = fc.property(lists, element, fc.nat(2), fc.boolean(), (edits, other, indent, reversed) => {
    const json = JSON.stringify({ other, messages: edits.map(([value]) => value), tools: [padding] }, null, indent);
    const body = JSON.parse(json);
    const messages = body.messages.flatMap(
      (value, index) => ({ keep: [value], change: [{ value }], drop: [], repeat: [value, value] })[edits[index][1]],
    );
    const sent = { ...body, model: "m", gone: undefined, messages: reversed ? messages.reverse() : messages };
    expect(JSON.parse(String(serialise(sent, body, Buffer.from(json))))).toEqual(JSON.parse(JSON.stringify(sent)));
  });
  await fc.assert(property, { seed: 5, numRuns: 500 });
});

test("what is unchanged keeps its bytes, and a repeated field is sent once", () => {
  const json = `\ufeff{"model":"a","input":[1],"model":"b","inp\\u0075t":[ {"n":1.0} ,"${padding}"]}`;
  const body = JSON.parse(json.slice(1));
  const sent = serialise({ ...body, model: "m" }, body, Buffer.from(json));
  expect(String(sent)).toBe(`{"model":"m","input":[ {"n":1.0} ,"${padding}"]}`);
});
