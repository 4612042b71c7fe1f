import { Balance, LedgerEntry } from "@turnpike/contracts/ledger";
import { array, assert, integer, nat, property, record } from "fast-check";
import { expect, test } from "vitest";
import { countAffordable, evolveBalance, periodOf, RESERVATION_TTL_MS, reservedIn, spentIn } from "./balance.ts";

const at = (text) => Date.parse(`${text}Z`);
const charge = (time, tokens) => ({ timeMs: at(time), usage: { inputTokens: tokens }, costUsd: tokens / 10 });
const fold = (entries, timeMs) =>
  entries.reduce(
    (sum, entry, index) => evolveBalance(sum, LedgerEntry.create(entry), index + 1, timeMs),
    Balance.create(),
  );

test("a period is a calendar day or month in UTC", () => {
  expect(periodOf({ per: "month" }, at("2026-12-31T23:59"))).toEqual({
    startMs: at("2026-12-01T00:00"),
    endMs: at("2027-01-01T00:00"),
  });
  expect(periodOf({ per: "day" }, at("2028-02-29T23:59")).endMs).toBe(at("2028-03-01T00:00"));
});

test("a call counts in the period in which it began", () => {
  const now = at("2027-01-31T12:00");
  const ended = [charge("2026-12-31T23:59", 1), charge("2027-01-01T00:00", 2), charge("2027-01-31T00:00", 4)];
  const balance = fold([{ writer: "a", number: 1, ended }], now);
  expect(spentIn(balance, { per: "month" }, now)).toEqual({ tokens: 6, nanoUsd: 600_000_000 });
  expect(spentIn(balance, { per: "day" }, now).tokens).toBe(4);
  expect(spentIn(balance, { per: "month" }, at("2027-02-01T00:00")).tokens).toBe(0);
});

test("a writer's newest entry says what it has reserved, until it has been silent for too long", () => {
  const reserving = (writer, number, tokens) => ({ writer, number, reserved: { tokens } });
  const balance = fold([reserving("a", 1, 10), reserving("b", 1, 5), reserving("a", 2, 3)], 1000);
  expect(reservedIn(balance, 1000).tokens).toBe(8);
  expect(reservedIn(balance, 1000 + RESERVATION_TTL_MS).tokens).toBe(0);
});

test("an entry that is stored again, however much later, changes no sum", () => {
  const now = at("2027-01-02T00:00");
  const steps = array(record({ writer: nat(2), tokens: nat(1000), repeats: nat() }), { minLength: 1 });
  assert(
    property(steps, (all) => {
      const entries = all.map(({ writer, tokens }, index) => {
        return { writer: String(writer), number: index + 1, ended: [charge("2027-01-02T00:00", tokens)] };
      });
      const stored = entries.flatMap((entry, index) => [entry, entries[all[index].repeats % (index + 1)]]);
      expect(spentIn(fold(stored, now), { per: "day" }, now).tokens).toBe(
        all.reduce((sum, one) => sum + one.tokens, 0),
      );
    }),
    { seed: 14 },
  );
});

test("what is granted passes the budget by less than its last reservation, and nothing that fits is held back", () => {
  assert(
    property(nat(1000), nat(1000), array(integer({ min: 1, max: 500 })), (tokens, used, wanted) => {
      const amountOf = (tokens) => ({ tokens, nanoUsd: 0 });
      const count = countAffordable(
        { tokens },
        amountOf(used),
        wanted.map((one) => ({ amount: amountOf(one) })),
      );
      const usedAfter = (granted) => wanted.slice(0, granted).reduce((sum, one) => sum + one, used);
      if (count > 0) expect(usedAfter(count - 1)).toBeLessThan(tokens);
      if (count < wanted.length) expect(usedAfter(count)).toBeGreaterThanOrEqual(tokens);
    }),
    { seed: 14 },
  );
});
