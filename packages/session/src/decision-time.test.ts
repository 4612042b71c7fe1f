import { expect, test } from "vitest";
import { DECISION, Simulation } from "./simulation.fixture.ts";

test("a decision that needs no job is made from the input's time and the new message", () => {
  const session = new Simulation();
  const asked = [];
  session.policy.decideNow = (_plan, _version, _lastStage, nowMs, conversation) => {
    asked.push([nowMs, conversation().latestUser]);
    return DECISION;
  };
  session.nowMs = 1234;
  session.say("Hello");
  expect(asked).toEqual([[1234, [{ kind: { $case: "text", value: "Hello" } }]]]);
});
