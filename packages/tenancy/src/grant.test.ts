import { expect, test } from "vitest";
import { requireWithin, withInherited } from "./grant.ts";

const month = (usd, tokens) => ({ budget: { usd, tokens, per: "month" } });
const day = (usd) => ({ budget: { usd, per: "day" } });

test.each([
  [{}, {}, ""],
  [{}, { ...month(1e9), agents: ["a"] }, ""],
  [{ agents: ["a", "b"] }, { agents: ["b"] }, ""],
  [{ agents: [] }, { agents: [] }, ""],
  [{ agents: ["a"] }, {}, "agents"],
  [{ agents: ["a"], plans: [] }, { agents: ["b"], plans: ["p"] }, "agents, plans"],
  [{ requestsPerMinute: 10 }, { requestsPerMinute: 11 }, "requestsPerMinute"],
  [month(31), month(31), ""],
  [month(31), day(1), ""],
  [month(31), day(1.01), "budget"],
  [day(5), month(5), ""],
  [day(5), month(6), "budget"],
  [month(5), month(undefined, 1), "budget"],
  [month(5, 100), month(5), "budget"],
  [month(0), {}, "budget"],
])("an admin with %j that grants %j exceeds: %s", (limits, granted, wider) => {
  const grant = () => requireWithin({ limits }, granted);
  if (wider) expect(grant).toThrow(`limits: ${wider}.`);
  else expect(grant).not.toThrow();
});

test("a limit that is left out is the admin's own, and whose sessions a key reaches is not", () => {
  const limits = { ...month(5), agents: ["a"], plans: ["p"], sessions: "tenant" };
  expect(withInherited({ limits }, { plans: [] })).toEqual({ ...month(5), agents: ["a"], plans: [] });
});
