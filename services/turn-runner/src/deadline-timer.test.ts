import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DeadlineTimer } from "./deadline-timer.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** `shared` stands for what replicas share: the deadline in the log, and the stored timer. */
function replica(shared) {
  const store = vi.fn(async (dueMs) => {
    const changes = shared.stored !== dueMs;
    shared.stored = dueMs;
    return changes;
  });
  let passWanted = false;
  const timer = new DeadlineTimer(store, () => {
    passWanted = true;
  });
  return {
    store,
    timer,
    commit(deadline) {
      timer.beforeCommit(shared.deadline, deadline);
      shared.deadline = deadline;
      return timer.update(deadline);
    },
    /** Lets the delay pass, and makes the passes that are requested. Returns whether the last one may ack. */
    async finish() {
      let mayAck = false;
      for (vi.runAllTimers(); passWanted; vi.runAllTimers()) {
        passWanted = false;
        mayAck = await timer.update(shared.deadline);
      }
      return mayAck;
    },
  };
}

test("a wait that ends within the delay neither writes nor reads a timer", async () => {
  const { commit, store } = replica({});
  expect([await commit(undefined), await commit(1000), await commit(2000)]).toEqual([true, false, false]);
  expect([await commit(undefined), store.mock.calls, vi.getTimerCount()]).toEqual([true, [], 0]);
});

test("a longer wait is stored before the ack, and whichever replica ends it cancels the timer", async () => {
  const shared = {};
  const [first, second] = [replica(shared), replica(shared)];
  expect([await first.commit(1000), await first.finish(), shared.stored]).toEqual([false, true, 1000]);
  await second.commit(undefined);
  expect([await second.finish(), shared.stored]).toEqual([true, undefined]);
});

test("a stored timer is cancelled when the wait that follows it ends within the delay", async () => {
  const shared = { deadline: 1000, stored: 1000 };
  const { commit } = replica(shared);
  await commit(2000);
  await commit(undefined);
  expect(shared.stored).toBeUndefined();
});

test.each([1000, undefined])("a redelivery repairs the timer when the deadline is %s", async (deadline) => {
  const shared = { deadline, stored: 500 };
  const { timer, finish } = replica(shared);
  timer.invalidate();
  expect([await timer.update(deadline), await finish(), shared.stored]).toEqual([false, true, deadline]);
});

test("a timer that is stored just after another replica has ended the wait is cancelled again", async () => {
  const shared = {};
  const [slow, quick] = [replica(shared), replica(shared)];
  await slow.commit(1000);
  slow.store.mockImplementationOnce(async (dueMs) => {
    await quick.commit(undefined);
    shared.stored = dueMs;
    return true;
  });
  expect([await slow.finish(), shared.stored]).toEqual([true, undefined]);
});

test("a late cancellation that removes the timer of the next wait is undone", async () => {
  const shared = { deadline: 1000, stored: 1000 };
  const [slow, quick] = [replica(shared), replica(shared)];
  slow.store.mockImplementationOnce(async () => {
    await quick.commit(2000);
    await quick.finish();
    shared.stored = undefined;
    return true;
  });
  await slow.commit(undefined);
  expect([await slow.finish(), shared.stored]).toEqual([true, 2000]);
});

test("a write that failed may have been stored, so it is cancelled too", async () => {
  const shared = {};
  const { commit, finish, store } = replica(shared);
  await commit(1000);
  store.mockImplementationOnce(async (dueMs) => {
    shared.stored = dueMs;
    throw new Error("timed out");
  });
  await expect(finish()).rejects.toThrow("timed out");
  await commit(undefined);
  expect(shared.stored).toBeUndefined();
});
