import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { takeBackup } from "@turnpike/backup";
import { Timer } from "@turnpike/contracts/work";
import { Queue } from "@turnpike/nats";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { outcomeOf, Stack } from "./src/stack.ts";
import { obeyingScript } from "./src/tool-use.ts";

const stack = await Stack.start({ idle: true, fake: { script: obeyingScript } });
afterAll(() => stack.stop());
const bus = await stack.bus();
// This is the queue in which earlier releases kept their timers.
const legacyTimers = await Queue.open(bus.nats, bus.blobs, "TIMERS", Timer);
let up = await stack.up();

const longTimeout = { timeout: 30_000 };
const commitsOf = (sessionId) => bus.log.since({ tenant: "default", sessionId }, 0);
const timersLeft = (count) => expect.poll(() => bus.timers.count(), longTimeout).toBe(count);
const inboxDrained = () => expect.poll(async () => (await bus.inbox.depth()).total, longTimeout).toBe(0);

/** Starts a turn that waits for its caller's tool. */
async function startWaiting(timeoutMs) {
  const tools = [{ name: "lookup", timeoutMs }];
  const accepted = await stack.sessions.send({ agent: "main", text: '[["lookup"]]', tools });
  const { sessionId } = accepted;
  await expect.poll(() => stack.events(sessionId, "callerAsked"), longTimeout).toHaveLength(1);
  const [{ epoch, call, deadlineMs }] = await stack.events(sessionId, "callerAsked");
  await inboxDrained();
  return {
    sessionId,
    deadlineMs,
    answer: () => stack.sessions.submitToolResult({ sessionId, epoch, callId: call.id, text: "found" }),
    outcome: () => outcomeOf(stack.sessions.watch(accepted)),
  };
}

test("a wait that ends in time leaves no timer and no empty commit", async () => {
  const turn = await startWaiting(600_000);
  await timersLeft(1);
  await turn.answer();
  expect((await turn.outcome()).text).toBe("found");
  await inboxDrained();
  expect([await bus.timers.count(), (await legacyTimers.depth()).total]).toEqual([0, 0]);
  expect((await commitsOf(turn.sessionId)).filter(({ commit }) => commit.events.length === 0)).toEqual([]);
});

test("erasing a session that waits leaves no timer", async () => {
  const { sessionId } = await startWaiting(600_000);
  await timersLeft(1);
  await stack.sessions.erase({ sessionId });
  await timersLeft(0);
});

test("a deadline survives kill -9", async () => {
  const turn = await startWaiting(3000);
  await up.kill();
  up = await stack.up();
  expect((await turn.outcome()).text).toMatch(/did not answer in time/);
  await timersLeft(0);
});

test("a timer of an earlier release wakes a session that still waits, and no other", async () => {
  const { sessionId: finished } = await stack.say("hi");
  await legacyTimers.push({ tenant: "default", sessionId: finished }, { dueMs: Date.now() });
  const turn = await startWaiting(3000);
  await bus.timers.cancelAll({ tenant: "default", id: turn.sessionId });
  await legacyTimers.push({ tenant: "default", sessionId: turn.sessionId }, { dueMs: turn.deadlineMs });
  expect((await turn.outcome()).text).toMatch(/did not answer in time/);
  await expect.poll(async () => (await legacyTimers.depth()).total, longTimeout).toBe(0);
  await inboxDrained();
  expect(await commitsOf(finished)).toHaveLength(2);
});

test("after a restore, a waiting session meets its deadline whether or not the backup holds its timer", async () => {
  const [withTimer, withoutTimer] = await Promise.all([startWaiting(6000), startWaiting(6000)]);
  await up.kill();
  await bus.timers.cancelAll({ tenant: "default", id: withoutTimer.sessionId });
  const file = join(stack.dir, "turnpike.backup");
  await pipeline(
    takeBackup(bus, () => {}),
    createWriteStream(file),
  );

  const target = await Stack.start({ idle: true, fake: { script: obeyingScript } });
  onTestFinished(() => target.stop());
  const restored = await target.cli(["restore", file], { env: { NATS_URL: target.nats.url } });
  expect(restored.code, restored.stderr).toBe(0);
  await target.up();
  for (const { sessionId } of [withTimer, withoutTimer]) {
    await expect.poll(() => target.events(sessionId, "turnFinished"), longTimeout).toHaveLength(1);
  }
  await expect.poll(async () => (await target.bus()).timers.count(), longTimeout).toBe(0);
});
