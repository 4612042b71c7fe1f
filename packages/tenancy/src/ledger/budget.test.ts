import { array, assert, integer, nat, property, record, tuple } from "fast-check";
import { expect, test } from "vitest";
import { ZERO } from "./amount.ts";
import { allocate, periodOf, stateOf } from "./budget.ts";
import { describeSpending } from "./wording.ts";

const at = (text) => Date.parse(`${text}Z`);

test("a period is a calendar day or month in UTC", () => {
  expect(periodOf({ per: "month" }, at("2026-12-31T23:59"))).toEqual({
    startMs: at("2026-12-01T00:00"),
    endMs: at("2027-01-01T00:00"),
  });
  expect(periodOf({ per: "day" }, at("2028-02-29T23:59")).endMs).toBe(at("2028-03-01T00:00"));
});

test.each([
  [{ tokens: 100 }, { tokens: 79 }, "ok"],
  [{ tokens: 100 }, { tokens: 80 }, "warning"],
  [{ tokens: 100, warnAt: 0.5 }, { tokens: 50 }, "warning"],
  [{ tokens: 100, warnAt: 1 }, { tokens: 99 }, "ok"],
  [{ tokens: 100, usd: 1 }, { tokens: 1, nanoUsd: 9e8 }, "warning"],
  [{ tokens: 100, usd: 1 }, { tokens: 100, nanoUsd: 9e8 }, "spent"],
  [{ usd: 0 }, {}, "spent"],
])("the budget %j with %j spent is in the state %s", (budget, spent, state) => {
  expect(stateOf(budget, { ...ZERO, ...spent })).toBe(state);
});

test("spending is described by the limit that is nearer", () => {
  const budget = { account: "ada", usd: 50, tokens: 1000, per: "month" };
  expect(describeSpending("acme", budget, { nanoUsd: 29e9, tokens: 1 }, at("2027-01-04T00:00"))).toBe(
    'Key "ada" has spent 58% of its budget of $50 a month. It renews on 2027-02-01, UTC.',
  );
});

test("each budget is passed by one call at the most, and a call waits only for a budget of its own", () => {
  const calls = array(record({ caller: integer({ min: 1, max: 2 }), tokens: integer({ min: 1, max: 500 }) }));
  const threeAmounts = tuple(nat(2000), nat(1000), nat(1000));
  assert(
    property(threeAmounts, threeAmounts, calls, (limits, before, wanted) => {
      const budgets = limits.map((tokens, index) => ({ account: String(index), tokens }));
      const obstacles = allocate(
        wanted.map(({ caller, tokens }) => ({ budgets: [budgets[caller], budgets[0]], amount: { ...ZERO, tokens } })),
        ({ account }) => ({ ...ZERO, tokens: before[account] }),
      );
      const used = [...before];
      for (const [index, { caller, tokens }] of wanted.entries()) {
        const reached = [caller, 0].find((account) => used[account] >= limits[account]);
        expect(obstacles[index]).toBe(budgets[reached]);
        if (reached === undefined) for (const account of [caller, 0]) used[account] += tokens;
      }
    }),
    { seed: 14 },
  );
});
