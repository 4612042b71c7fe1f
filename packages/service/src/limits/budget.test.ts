import { PeriodSpend } from "@turnpike/contracts/tenant";
import { expect, test } from "vitest";
import { currentSpend } from "./budget.ts";

const at = (text) => Date.parse(`${text}Z`);
const december = { startMs: at("2026-12-01T00:00"), endMs: at("2027-01-01T00:00"), usd: 3, tokens: 9 };
const month = { per: "month" };

test("a sum lasts to the end of its calendar period in UTC", () => {
  const january = { startMs: december.endMs, endMs: at("2027-02-01T00:00"), usd: 0, tokens: 0 };
  expect(currentSpend(december, month, december.endMs - 1)).toEqual(december);
  expect(currentSpend(december, month, december.endMs)).toEqual(january);
  expect(currentSpend(PeriodSpend.create(), { per: "day" }, at("2028-02-29T23:59"))).toEqual({
    ...{ startMs: at("2028-02-29T00:00"), endMs: at("2028-03-01T00:00"), usd: 0, tokens: 0 },
  });
});

test("a replica whose clock is behind does not reopen the period before", () => {
  expect(currentSpend(december, month, december.startMs - 1000)).toEqual(december);
});

test("a day's sum counts towards its month when the budget becomes monthly", () => {
  const day = { ...december, startMs: at("2026-12-09T00:00"), endMs: at("2026-12-10T00:00") };
  expect(currentSpend(day, month, at("2026-12-09T12:00"))).toEqual(december);
});
