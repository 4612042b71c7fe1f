import { expect, test, vi } from "vitest";
import { BalanceSnapshots } from "./balance-snapshots.ts";

const entryOf = (tenant, charges) => ({ commit: { tenant, ledger: { ended: Array(charges) } } });

test("a tenant's balance is saved once for each 20,000 calls, and not again while a save is running", async () => {
  const saved = Promise.withResolvers();
  const saveBalance = vi.fn(() => saved.promise);
  const snapshots = new BalanceSnapshots({ ledger: { saveBalance } });
  snapshots.count([
    entryOf("busy", 20_000),
    entryOf("busy", 20_000),
    entryOf("idle", 0),
    { commit: { tenant: "other" } },
  ]);
  expect(saveBalance.mock.calls).toEqual([["busy"]]);

  saved.resolve();
  await expect
    .poll(() => {
      snapshots.count([entryOf("busy", 1)]);
      return saveBalance.mock.calls.length;
    })
    .toBe(2);
  snapshots.count([entryOf("busy", 19_999)]);
  expect(saveBalance).toHaveBeenCalledTimes(2);
});
