import { encode } from "@turnpike/contracts/codec";
import { BalanceSnapshot, LedgerEntry } from "@turnpike/contracts/ledger";
import { array, assert, constantFrom, nat, property, record } from "fast-check";
import { expect, test } from "vitest";
import { DAY_MS } from "./amount.ts";
import { Balance, RESERVATION_TTL_MS } from "./balance.ts";

const at = (text) => Date.parse(`${text}Z`);
const charge = (timeMs, tokens, key = "") => {
  return { timeMs, origin: { key }, usage: { inputTokens: tokens }, costUsd: tokens / 10 };
};
function fold(entries, timeMs, balance = new Balance()) {
  for (const entry of entries) balance.apply(LedgerEntry.create(entry), balance.sequence + 1, timeMs);
  return balance;
}
const bytesOf = (balance) => encode(BalanceSnapshot, balance.toSnapshot(1));

test("a call counts in the period in which it began, for its tenant and its caller", () => {
  const now = at("2027-01-31T12:00");
  const ended = [
    charge(at("2026-12-31T23:59"), 1, "ada"),
    charge(at("2027-01-01T00:00"), 2, "ada"),
    charge(at("2027-01-31T00:00"), 4, "bob"),
  ];
  const balance = fold([{ writer: "a", number: 1, ended }], now);
  expect(balance.spent({ account: "", per: "month" }, now)).toEqual({ tokens: 6, nanoUsd: 600_000_000 });
  expect(balance.spent({ account: "ada", per: "month" }, now).tokens).toBe(2);
  expect(["", "ada", "bob"].map((account) => balance.spent({ account, per: "day" }, now).tokens)).toEqual([4, 0, 4]);
  expect(balance.spent({ account: "", per: "month" }, at("2027-02-01T00:00")).tokens).toBe(0);
});

test("old calls that are copied into the ledger after newer ones leave the present period as it is", () => {
  const now = at("2027-01-31T12:00");
  const old = Array.from({ length: 200 }, (_, index) => charge(now - (200 - index) * DAY_MS, 1));
  const entries = [[charge(now, 1000)], old].map((ended, index) => ({ writer: String(index), number: 1, ended }));
  const balance = fold(entries, now);
  expect(["day", "month"].map((per) => balance.spent({ account: "", per }, now).tokens)).toEqual([1000, 1030]);
});

test("a writer's reservations stand until it changes them, or has been silent for too long", () => {
  const reserving = (writer, number, tokens, byKey) => {
    const reservedByKey = Object.entries(byKey).map(([key, tokens]) => ({ key, amount: { tokens } }));
    return { writer, number, reserved: { tokens }, reservedByKey };
  };
  const entries = [reserving("a", 1, 10, { ada: 7, bob: 3 }), reserving("b", 1, 5, { bob: 5 })];
  const balance = fold([...entries, reserving("a", 2, 3, { ada: 0 })], 1000);
  expect(["", "ada", "bob"].map((account) => balance.reserved(account, 1000).tokens)).toEqual([8, 0, 8]);
  expect(balance.reserved("bob", 1000 + RESERVATION_TTL_MS).tokens).toBe(0);
  expect(balance.reserved("bob", 1000 + RESERVATION_TTL_MS, "a").tokens).toBe(3);
});

test("neither repeated entries nor a snapshot on the way change any sum", () => {
  const now = at("2027-01-02T00:00");
  const keys = ["", "ada", "person:1"];
  const step = record({ writer: nat(2), key: constantFrom(...keys), tokens: nat(1000), repeats: nat() });
  assert(
    property(array(step, { minLength: 1 }), nat(), (all, cut) => {
      const entries = all.map(({ writer, key, tokens }, index) => {
        const reserved = { reserved: { tokens }, reservedByKey: key ? [{ key, amount: { tokens } }] : [] };
        return { writer: String(writer), number: index + 1, ended: [charge(now, tokens, key)], ...reserved };
      });
      const stored = entries.flatMap((entry, index) => [entry, entries[all[index].repeats % (index + 1)]]);
      const before = fold(stored.splice(0, cut % stored.length), now);
      const balance = fold(stored, now, Balance.from(BalanceSnapshot.decode(bytesOf(before))));
      for (const account of keys) {
        const own = all.filter(({ key }) => account === "" || key === account);
        expect(balance.spent({ account, per: "day" }, now).tokens).toBe(own.reduce((sum, one) => sum + one.tokens, 0));
        expect(balance.reserved(account, now)).toEqual(fold(entries, now).reserved(account, now));
      }
    }),
    { seed: 14 },
  );
});

test("the snapshot of 5,000 callers who spend in every period stays under a megabyte", () => {
  const balance = new Balance();
  const keys = Array.from({ length: 5000 }, (_, index) => `person:${String(index).padStart(32, "0")}`);
  for (let day = 0; day < 100; day += 10) {
    const timeMs = day * DAY_MS;
    fold([{ writer: "a", number: day + 1, ended: keys.map((key) => charge(timeMs, 1, key)) }], timeMs, balance);
  }
  expect(bytesOf(balance).length).toBeLessThan(2 ** 20);
});
