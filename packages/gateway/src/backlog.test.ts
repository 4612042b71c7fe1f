import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { WriteBacklog } from "./backlog.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const open = (onError = () => {}) => new WriteBacklog(onError, { waitMs: 5000, maxBytes: 100 });
const never = () => new Promise(() => {});
async function hasResolved(promise) {
  const resolved = vi.fn();
  promise.then(resolved);
  await vi.advanceTimersByTimeAsync(0);
  return resolved.mock.calls.length > 0;
}

test("writes that their requests wait for do not count toward the limit", async () => {
  const backlog = open();
  expect(await hasResolved(backlog.waitForWrite(never(), 1000))).toBe(false);
  expect(() => backlog.admit()).not.toThrow();
});

test("after one wait in vain nothing waits, and requests are refused until the backlog has room", async () => {
  const onError = vi.fn();
  const backlog = open(onError);
  const [first, second] = [Promise.withResolvers(), Promise.withResolvers()];
  const waiting = backlog.waitForWrite(first.promise, 60);
  await vi.advanceTimersByTimeAsync(5000);
  expect(await hasResolved(waiting)).toBe(true);
  expect(() => backlog.admit()).not.toThrow();
  expect(await hasResolved(backlog.waitForRead(never()))).toBe(true);
  expect(await hasResolved(backlog.waitForWrite(second.promise, 60))).toBe(true);
  expect(() => backlog.admit()).toThrow(/NATS is not storing them/);

  first.reject(new Error("given up"));
  second.resolve();
  await vi.advanceTimersByTimeAsync(0);
  expect(onError).toHaveBeenCalledOnce();
  expect(() => backlog.admit()).not.toThrow();
  expect(await hasResolved(backlog.waitForWrite(never(), 1))).toBe(false);
});

test("no request waits to write to a full store, although reads and small writes succeed", async () => {
  const backlog = open();
  const refused = Promise.withResolvers();
  const waiting = backlog.waitForWrite(refused.promise, 10);
  backlog.noteStoreFull(refused.promise);
  expect(await hasResolved(waiting)).toBe(true);
  await backlog.waitForRead(Promise.resolve());
  await backlog.waitForWrite(Promise.resolve(), 1);
  expect(await hasResolved(backlog.waitForWrite(never(), 10))).toBe(true);
  expect(await hasResolved(backlog.waitForRead(never()))).toBe(false);

  refused.resolve();
  await vi.advanceTimersByTimeAsync(0);
  expect(await hasResolved(backlog.waitForWrite(never(), 10))).toBe(false);
});
