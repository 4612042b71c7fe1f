import { parseConfig } from "@turnpike/config";
import { Attempt } from "@turnpike/contracts/attempt";
import { CallOrigin } from "@turnpike/contracts/ledger";
import { PeriodSpend } from "@turnpike/contracts/tenant";
import { connectBus, LOG_STREAM } from "@turnpike/event-store";
import { SharedValue } from "@turnpike/nats";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { backfillLedger } from "./backfill.ts";
import { RESERVATION_TTL_MS } from "./balance.ts";
import { Ledger } from "./ledger.ts";

const server = await startTestNats();
const config = parseConfig({ limits: { budget: { tokens: 100 } } });
const bus = await connectBus({ url: server.url, ...config.runtime });
afterAll(async () => {
  await bus.close();
  await server.stop();
});

/** A caller whose name starts with "dev" has a budget of 100 tokens. */
const callers = { limitsOf: (_, key) => (key.startsWith("dev") ? { budget: { tokens: 100, per: "month" } } : {}) };
const unlimited = parseConfig({});
const replica = (own = config, onAlert = () => {}) => new Ledger(() => own, bus, callers, { onAlert, onError() {} });
const using = (inputTokens) => Attempt.create({ outcome: "ok", usage: { inputTokens } });
async function open(ledger, tenant, tokens, { key = "", signal = new AbortController().signal, worstCase } = {}) {
  const planned = { origin: CallOrigin.create({ key }), budgets: ledger.budgetsOf(tenant, key), signal };
  return ledger.open(tenant, { ...planned, worstCase: () => worstCase ?? using(tokens) });
}
const spentBy = async (tenant, account = "") =>
  (await replica().statusesOf(tenant, [{ account, tokens: 100, per: "month" }]))[0].spent.tokens;

test("a budget first counts an earlier release's calls, erased ones too, and once however many replicas do it", async () => {
  const called = { kind: { $case: "modelCalled", value: { epoch: 1, purpose: 1, stage: 1, attempts: [using(1)] } } };
  const commit = { tenant: "old", previous: 0, timeMs: Date.now(), events: Array(3).fill(called) };
  await Promise.all(Array.from({ length: 300 }, (_, at) => bus.log.append({ ...commit, sessionId: `s${at}` })));
  const counted = PeriodSpend.create({ startMs: commit.timeMs, tokens: 950 });
  await new SharedValue(bus.nats, "spend", "old", PeriodSpend).change(() => counted);
  const [refused] = await Promise.allSettled([open(replica(), "old", 1), backfillLedger(bus), backfillLedger(bus)]);
  expect([refused.reason?.code, await spentBy("old")]).toEqual(["budget_spent", 950]);
});

test("a call waits for what another replica has reserved, and starts when that turns out to cost less", async () => {
  const first = await open(replica(), "shared", 100);
  const hasStarted = vi.fn();
  const reads = vi.spyOn(bus.nats.batching, "read");
  onTestFinished(() => reads.mockRestore());
  const second = open(replica(), "shared", 100).then(hasStarted);
  await expect.poll(() => reads.mock.calls.length, { timeout: 30_000 }).toBeGreaterThan(8);
  expect(hasStarted).not.toHaveBeenCalled();
  await first.close(using(10));
  await second;
  expect(await spentBy("shared")).toBe(10);
});

test("a waiting call can be stopped, and a dead replica's reservation runs out", async () => {
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() - RESERVATION_TTL_MS);
  const dead = await open(replica(), "dead", 100);
  clock.mockRestore();
  const ledger = replica();
  const alive = await open(ledger, "dead", 100);
  const stop = new AbortController();
  const waiting = open(ledger, "dead", 1, { signal: stop.signal });
  stop.abort(new Error("stopped"));
  await expect(waiting).rejects.toThrow("stopped");
  await Promise.all([alive.close(using(0)), dead.close(using(0))]);
});

test("calls that cannot start for minutes are refused, and told to try again", async () => {
  const ledger = replica();
  const stalled = await open(ledger, "stalled", 100);
  const waiting = open(ledger, "stalled", 1);
  let nowMs = performance.now();
  const clock = vi.spyOn(performance, "now").mockImplementation(() => {
    nowMs += 60_000;
    return nowMs;
  });
  onTestFinished(() => clock.mockRestore());
  await expect(waiting).rejects.toMatchObject({ code: "budget_reserved", retryAfterMs: RESERVATION_TTL_MS });
  await stalled.close(using(0));
});

test("an entry whose acknowledgement was lost is counted once", async () => {
  const ledger = replica(parseConfig({}));
  const store = bus.nats.batching.store.bind(bus.nats.batching);
  const lossy = vi.spyOn(bus.nats.batching, "store").mockImplementationOnce(async (...write) => {
    await store(...write);
    throw new Error("timeout");
  });
  onTestFinished(() => lossy.mockRestore());
  await (await open(ledger, "lossy", 0)).close(using(7));
  await expect.poll(() => lossy.mock.settledResults.at(-1)?.type, { timeout: 30_000 }).toBe("fulfilled");
  expect(await spentBy("lossy")).toBe(7);
});

test("on a full store no call starts under a budget, and the charges that wait are stored once there is room", async () => {
  const ledger = replica();
  const running = await open(ledger, "full", 10);
  const { streams } = bus.nats.manager;
  await streams.update(LOG_STREAM, { max_bytes: (await streams.info(LOG_STREAM)).state.bytes });
  await expect(open(ledger, "full", 10)).rejects.toMatchObject({ code: "storage_full" });
  await running.close(using(4));
  await streams.update(LOG_STREAM, { max_bytes: -1 });
  await expect.poll(() => spentBy("full"), { timeout: 30_000 }).toBe(4);
  await (await open(ledger, "full", 10)).close(using(1));
});

test("a new replica starts from a snapshot, and does not read the whole ledger", async () => {
  const ledger = replica(parseConfig({}));
  for (let call = 0; call < 300; call++) await (await open(ledger, "long", 0)).close(using(1));
  await ledger.flush();
  expect(await spentBy("long")).toBe(300);
  const reads = vi.spyOn(bus.nats.batching, "read");
  onTestFinished(() => reads.mockRestore());
  await vi.waitFor(async () => {
    reads.mockClear();
    expect([await spentBy("long"), reads.mock.calls.length]).toEqual([300, 3]);
  }, 30_000);
});

test("a caller whose budget is reserved or spent holds up nobody else, on any replica", async () => {
  const [one, other] = [replica(unlimited), replica(unlimited)];
  const running = await open(one, "team", 100, { key: "dev1" });
  const hasStarted = vi.fn();
  const waiting = [one, other].map((ledger) => open(ledger, "team", 1, { key: "dev1" }).then(hasStarted));
  for (const ledger of [one, other]) await (await open(ledger, "team", 100, { key: "dev2" })).close(using(5));
  await running.close(using(100));
  const refusals = (await Promise.allSettled(waiting)).map(({ reason }) => reason?.message);
  expect(refusals).toEqual(Array(2).fill(expect.stringMatching(/^Key "dev1" has spent its budget of 100 tokens/)));
  expect(hasStarted).not.toHaveBeenCalled();
  await (await open(other, "team", 1, { key: "dev2" })).close(using(1));
  await other.flush();
  expect([await spentBy("team", "dev1"), await spentBy("team", "dev2"), await spentBy("team")]).toEqual([100, 11, 111]);
});

test.each([
  ["heard", () => {}],
  ["dropped", () => vi.spyOn(bus.nats.connection, "subscribe").mockReturnValue(undefined)],
])(
  "bursts on three replicas pass each budget by one call at most, when republished entries are %s",
  async (tenant, drop) => {
    const withTenantBudget = parseConfig({ limits: { budget: { tokens: 400 } } });
    const ledgers = [1, 2, 3].map(() => replica(withTenantBudget));
    const dropping = drop();
    for (const ledger of ledgers) void ledger.warningOf(tenant, ledger.budgetsOf(tenant, ""));
    dropping?.mockRestore();
    const burst = (keys) => {
      const calls = ledgers.flatMap((ledger) => keys.flatMap((key) => Array(6).fill({ ledger, key })));
      return Promise.allSettled(
        calls.map(async ({ ledger, key }) => (await open(ledger, tenant, 30, { key })).close(using(30))),
      );
    };
    await burst(["dev1", "dev2"]);
    await burst(["dev3", "free"]);
    await Promise.all(ledgers.map((ledger) => ledger.flush()));
    expect([await spentBy(tenant, "dev1"), await spentBy(tenant, "dev2"), await spentBy(tenant)]).toEqual([
      120, 120, 420,
    ]);
  },
);

test("a reservation of money without tokens, as for a search, holds on other replicas too", async () => {
  const inDollars = parseConfig({ limits: { budget: { usd: 1 } } });
  const worstCase = Attempt.create({ outcome: "ok", usage: {}, costUsd: 1 });
  const calls = [1, 2, 3].map(async () =>
    (await open(replica(inDollars), "search", 0, { worstCase })).close(worstCase),
  );
  expect((await Promise.allSettled(calls)).filter(({ status }) => status === "fulfilled")).toHaveLength(1);
});

test("a call that is far from the end of its budgets reads nothing", async () => {
  const ledger = replica();
  await (await open(ledger, "quiet", 1, { key: "dev1" })).close(using(1));
  await ledger.flush();
  const reads = vi.spyOn(bus.nats.batching, "read");
  onTestFinished(() => reads.mockRestore());
  await ledger.requireBudget("quiet", "dev1");
  await (await open(ledger, "quiet", 1, { key: "dev1" })).close(using(1));
  expect(reads).not.toHaveBeenCalled();
});

test("of all replicas, one reports each budget that reaches its warning or its end", async () => {
  const alerts = [];
  const ledgers = [1, 2].map(() => replica(unlimited, ({ key, state }) => alerts.push(`${key} ${state}`)));
  for (const [index, tokens] of [70, 10, 10, 10].entries()) {
    await (await open(ledgers[index % 2], "alerts", tokens, { key: "dev1" })).close(using(tokens));
    await ledgers[index % 2].flush();
  }
  for (const ledger of ledgers) await ledger.statusesOf("alerts", ledger.budgetsOf("alerts", "dev1"));
  expect(alerts).toEqual(["dev1 warning", "dev1 spent"]);
});

test("an entry that NATS republishes, and may have lost before it was synced, is not counted unless a read finds it", async () => {
  const follower = replica();
  const budgets = follower.budgetsOf("unsynced", "");
  await follower.statusesOf("unsynced", budgets);
  const whenSynced = vi.spyOn(bus.nats.batching, "whenSynced").mockRejectedValue(new Error("lost"));
  onTestFinished(() => whenSynced.mockRestore());
  const writer = replica(unlimited);
  await (await open(writer, "unsynced", 0)).close(using(90));
  await writer.flush();
  await expect.poll(() => whenSynced.mock.settledResults, { timeout: 30_000 }).not.toEqual([]);
  expect(follower.warningOf("unsynced", budgets)).toBeUndefined();
  expect(await follower.statusesOf("unsynced", budgets)).toMatchObject([{ state: "warning" }]);
});

test("a person's budget is described by their display name to others, and as their own without one", async () => {
  const budgets = [{ account: "person:1", tokens: 0, per: "month" }];
  const warningWith = async (people) => (await replica().statusesOf("named", budgets, people))[0].warning;
  expect(await warningWith(new Map([["person:1", "ada@example.com"]]))).toMatch(/^Account "ada@example.com" has spent/);
  expect(await warningWith()).toMatch(/^Your account has spent/);
});

test("a budget's status counts the charges that still wait in the memory of the replica that is asked", async () => {
  const ledger = replica();
  const charge = await open(ledger, "fresh", 10);
  const store = bus.nats.batching.store.bind(bus.nats.batching);
  const busy = vi.spyOn(bus.nats.batching, "store").mockImplementationOnce(async (...write) => {
    for (let sync = 0; sync < 10; sync++) await bus.nats.connection.flush();
    return store(...write);
  });
  onTestFinished(() => busy.mockRestore());
  await charge.close(using(7));
  expect(await ledger.statusesOf("fresh", ledger.budgetsOf("fresh", ""))).toMatchObject([{ spent: { tokens: 7 } }]);
});
