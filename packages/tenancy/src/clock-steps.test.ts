import { parseConfig } from "@turnpike/config";
import { ApiKey } from "@turnpike/contracts/key";
import { LedgerEntry } from "@turnpike/contracts/ledger";
import { connectBus } from "@turnpike/event-store";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { createKey, KeyRing } from "./keys.ts";
import { Balance } from "./ledger/balance.ts";
import { RateLimiter } from "./limits/rate.ts";

const server = await startTestNats();
const bus = await connectBus({ url: server.url, ...parseConfig({}).runtime });
afterEach(() => vi.useRealTimers());
afterAll(async () => {
  await bus.close();
  await server.stop();
});

const NOW = Date.UTC(2027, 0, 20, 12);
const DAY_MS = 86_400_000;
const YEAR_MS = 365 * DAY_MS;

test.each([
  ["back five minutes", -300_000],
  ["back a year", -YEAR_MS],
  ["ahead a year", YEAR_MS],
])("a rate limit admits and still limits when the clock steps %s, and returns", async (_, stepMs) => {
  const [one, other] = [new RateLimiter(bus), new RateLimiter(bus)];
  const [tenant, rates] = [`t${stepMs}`, [{ account: "", perMinute: 2 }]];
  for (const nowMs of [NOW, NOW + stepMs, NOW + 60_000]) {
    vi.setSystemTime(nowMs);
    await one.take(tenant, rates);
    await other.take(tenant, rates);
    await expect(one.take(tenant, rates)).rejects.toMatchObject({ code: "rate_limited", retryAfterMs: 30_000 });
  }
});

test.each([YEAR_MS, -YEAR_MS])(
  "calls under a clock that is off by %i ms leave the month's spending as it was",
  (offMs) => {
    const days = Array.from({ length: 100 }, (_, index) => NOW - (99 - index) * DAY_MS);
    const balance = new Balance();
    for (const [index, timeMs] of [...days, NOW + offMs, NOW + offMs + DAY_MS].entries()) {
      const ended = [{ timeMs, usage: { inputTokens: 1 } }];
      balance.apply(LedgerEntry.create({ writer: "a", number: index + 1, ended }), index + 1, timeMs);
    }
    expect(balance.spent({ account: "", per: "month" }, NOW).tokens).toBe(20);
    expect(balance.spent({ account: "", per: "day" }, NOW).tokens).toBe(1);
    expect(balance.spent({ account: "", per: "month" }, NOW + offMs).tokens).toBe(2);
    expect(balance.toSnapshot(0).periods).toHaveLength(6);
  },
);

test("what a process reserved under a clock that was ahead is not held until then", () => {
  const entry = LedgerEntry.create({ writer: "dead", number: 1, reserved: { tokens: 9 } });
  const balance = new Balance();
  balance.apply(entry, 1, NOW + YEAR_MS);
  expect(balance.reserved("", NOW).tokens).toBe(0);
});

test("a key that seemed expired when it was loaded works once the clock is right, unless it was replaced", async () => {
  const create = (name) => createKey(bus.control, ApiKey.create({ tenant: "t", name, expiresMs: Date.now() + DAY_MS }));
  vi.setSystemTime(NOW);
  const [kept, replaced] = [await create("kept"), await create("replaced")];
  vi.setSystemTime(NOW + YEAR_MS);
  await create("replaced");
  const ring = new KeyRing(bus.control, (error) => expect.unreachable(error));
  expect(await ring.find(kept)).toBeUndefined();
  vi.setSystemTime(NOW);
  expect([await ring.find(kept), await ring.find(replaced)]).toEqual([
    expect.objectContaining({ name: "kept" }),
    undefined,
  ]);
  await ring.close();
});
