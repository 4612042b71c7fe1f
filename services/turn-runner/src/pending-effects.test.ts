import { textResult } from "@turnpike/contracts/parts";
import { SessionState } from "@turnpike/contracts/state";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { PendingEffects } from "./pending-effects.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function setUp() {
  const bus = { tools: { push: vi.fn() }, timers: { set: vi.fn(async () => false) }, live: { notify: vi.fn() } };
  const runner = { bus, hooks: { has: (_, __, tool) => tool === "hooked" }, policies: { find: () => ({ tools: [] }) } };
  const effects = new PendingEffects(runner, { tenant: "t", sessionId: "s" }, () => {});
  return { bus, effects, sent: () => bus.tools.push.mock.calls.map(([, job]) => job.call.id) };
}

/** A state in which these calls are running. Each call's id is its tool's name. */
const running = (...names) =>
  SessionState.create({
    turn: { callsEpoch: 1, calls: names.map((name) => ({ call: { id: name, name }, deadlineMs: 1000 })) },
  });

test("a replica sends the requests that it has committed, once, and not those of other replicas", async () => {
  const { effects, sent } = setUp();
  effects.beforeCommit(running("theirs"), running("theirs", "mine"));
  await effects.send(running("theirs", "mine"));
  await effects.send(running("theirs", "mine"));
  expect(sent()).toEqual(["mine"]);
});

test("a request whose commit lost to another is not sent", async () => {
  const { effects, sent } = setUp();
  effects.beforeCommit(running(), running("lost"));
  expect([await effects.send(running()), sent()]).toEqual([true, []]);
});

test("a request that could not be sent stays pending, under the same id", async () => {
  const { bus, effects } = setUp();
  bus.tools.push.mockRejectedValueOnce(new Error("no leader"));
  effects.resendAll();
  await expect(effects.send(running("a"))).rejects.toThrow("no leader");
  await effects.send(running("a"));
  expect(bus.tools.push.mock.calls.map(([, , id]) => id)).toEqual(["tool-1-a", "tool-1-a"]);
});

test("after a redelivery, every request is sent and the timer is stored before the items may be acked", async () => {
  const { bus, effects, sent } = setUp();
  effects.resendAll();
  expect([await effects.send(running("a", "b")), sent()]).toEqual([false, ["a", "b"]]);
  vi.runAllTimers();
  expect(await effects.send(running("a", "b"))).toBe(true);
  expect(bus.timers.set.mock.calls.map(([, key, dueMs]) => [key, dueMs])).toEqual([[{ tenant: "t", id: "s" }, 1000]]);
});

test("tool-executor may store only a result that no hook has to see", async () => {
  const { bus, effects } = setUp();
  effects.resendAll();
  await effects.send(running("plain", "hooked"));
  expect(bus.tools.push.mock.calls.map(([, job]) => job.mayStoreResult)).toEqual([true, false]);
});

test("a call that ends without its result is cancelled at tool-executor", () => {
  const { bus, effects } = setUp();
  const answer = { type: "RecordToolOutcome", outcome: { epoch: 1, result: textResult("answered", "ok", false) } };
  effects.afterCommit(running("answered", "stopped", "open"), running("open"), [answer]);
  expect(bus.live.notify.mock.calls.map(([, { cancelled }]) => cancelled.map(({ call }) => call.id))).toEqual([
    ["stopped"],
  ]);
});
