import { parseConfig } from "@turnpike/config";
import { Charge, LedgerEntry } from "@turnpike/contracts/ledger";
import { appendLedgerEntry, connectBus } from "@turnpike/event-store";
import { Ledger } from "@turnpike/tenancy";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, expect, test, vi } from "vitest";
import { BalanceSnapshots } from "./balance-snapshots.ts";

const server = await startTestNats();
const config = parseConfig({});
const bus = await connectBus({ url: server.url, ...config.runtime });
afterAll(async () => {
  await bus.close();
  await server.stop();
});

const newLedger = () => new Ledger(() => config, bus, {}, { onError: expect.unreachable });
let number = 0;

/** Stores an entry of calls that each used one token, and returns it as the projector reads it. */
async function stored(tenant, calls) {
  const ended = Array(calls).fill(Charge.create({ timeMs: Date.now(), usage: { inputTokens: 1 } }));
  const ledger = LedgerEntry.create({ writer: "w", number: ++number, ended });
  const sequence = await appendLedgerEntry(bus.nats, tenant, ledger);
  return { sequence, commit: { tenant, format: 2, timeMs: Date.now(), ledger } };
}

test("a busy tenant's ledger is read once, and later snapshots come from what has been projected", async () => {
  const ledger = newLedger();
  const opened = vi.spyOn(ledger, "openReader");
  const saves = vi.spyOn(bus.snapshots, "save");
  const snapshots = new BalanceSnapshots({ ledger });
  snapshots.count([await stored("busy", 20_000), await stored("idle", 0), { commit: { tenant: "other" } }]);
  expect(opened.mock.calls.map(([tenant]) => tenant)).toEqual(["busy"]);
  await opened.mock.results[0].value.catchUp();
  expect(saves).toHaveBeenCalledOnce();

  const reads = vi.spyOn(bus.nats.batching, "read");
  snapshots.count([await stored("busy", 19_999)]);
  expect(saves).toHaveBeenCalledOnce();
  snapshots.count([await stored("busy", 1)]);
  expect([saves.mock.calls.length, reads.mock.calls.length]).toEqual([2, 0]);

  await saves.mock.results[1].value;
  const [{ spent }] = await newLedger().statusesOf("busy", [{ account: "", tokens: 1e6, per: "month" }]);
  expect(spent.tokens).toBe(40_000);
  expect(reads.mock.calls.filter(([, query]) => query.next_by_subj)).toEqual([]);
});
