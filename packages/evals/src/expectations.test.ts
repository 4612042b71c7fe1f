import { Role } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import { expect, test } from "vitest";
import { unmetExpectation } from "./expectations.ts";
import { stepsOf } from "./steps.ts";

const call = (name, written = "{}") => ({ kind: { $case: "toolCall", value: { id: "", name, arguments: written } } });
const both = [call("a", '{"x":1,"y":2}'), call("b")];
const refund = { contains: ["Refund"], excludes: ["sorry"] };

test.each([
  [{ recorded: both }, [call("b", ""), call("a", '{ "y": 2, "x": 1 }')], undefined],
  [{ recorded: both }, [call("a"), call("b")], "It calls a with other arguments than the recording does."],
  [{ recorded: both }, [textPart("No.")], "It calls no tool, and the recording calls a, b."],
  [{ recorded: [call("a")] }, [call("a"), call("a")], "It calls a, a, and the recording calls a."],
  [{ recorded: [textPart("Yes.")] }, [call("a")], "It calls a, and the recording calls no tool."],
  [{ recorded: [textPart("Yes.")] }, [textPart("Certainly.")], undefined],
  [{ recorded: [textPart("Yes.")] }, [textPart(" ")], "The answer is empty."],
  [{ expect: refund }, [textPart("A REFUND is due.")], undefined],
  [{ expect: refund }, [textPart("No.")], 'It does not say "Refund".'],
  [{ expect: refund }, [textPart("Sorry, no refund.")], 'It says "sorry".'],
])("expectation %#", (step, answer, unmet) => {
  expect(unmetExpectation(step, answer, false)).toBe(unmet);
});

test("other arguments pass when they are ignored, and another tool does not", () => {
  expect(unmetExpectation({ recorded: both }, [call("a"), call("b")], true)).toBeUndefined();
  expect(unmetExpectation({ recorded: both }, [call("a"), call("c")], true)).toBeDefined();
});

test.each([
  ["UATAU", undefined, [1, 3]],
  ["UATAU", refund, [1, 3, 5]],
  ["U", undefined, [1]],
  ["AUAA", undefined, [2]],
  ["UASUA", undefined, [1, 4]],
  ["A", refund, []],
])("the steps of %s", (letters, expectation, positions) => {
  const roles = { U: Role.USER, A: Role.ASSISTANT, T: Role.TOOL, S: Role.SYSTEM };
  const nodes = [...letters].map((letter) => ({ message: { role: roles[letter], parts: [] } }));
  const steps = stepsOf({ nodes, expect: expectation });
  expect(steps.map(({ position }) => position)).toEqual(positions);
  expect(steps.findIndex((step) => step.expect)).toBe(expectation ? positions.length - 1 : -1);
});
