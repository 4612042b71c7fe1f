import { randomUUID } from "node:crypto";
import { agentDefaults, parseConfig } from "@turnpike/config";
import { Decision } from "@turnpike/contracts/decision";
import { SessionInfo } from "@turnpike/contracts/event";
import { Inbound } from "@turnpike/contracts/inbound";
import { Role } from "@turnpike/contracts/message";
import { textPart, textResult } from "@turnpike/contracts/parts";
import { connectBus } from "@turnpike/event-store";
import { HostedSessionStore } from "@turnpike/hosted-sessions/session-store";
import { FORMAT } from "@turnpike/nats";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { ActiveSession } from "./active-session.ts";

// The log and the queues are real. Each test plays the model, tool-executor and the inbox's deliveries.
vi.mock("./run-job.ts", () => ({ runJob: (runner, _, __, job, signal) => runner.callModel(job, signal) }));

const nats = await startTestNats();
const bus = await connectBus({ url: nats.url, streamReplicas: 1, leaseMs: 2000 });
afterAll(async () => {
  await bus.close();
  await nats.stop();
});

const longTimeout = { timeout: 30_000 };
const config = parseConfig({});
const candidates = Decision.create({ candidates: [{ provider: "acme", model: "m" }] }).candidates;
const policy = {
  agent: { ...agentDefaults, plan: "p" },
  tools: ["clock", "web_fetch"].map((name) => ({
    definition: { name, description: "", parameters: "" },
    readOnly: true,
    timeoutMs: 600_000,
  })),
  checks: () => [],
  needsApproval: () => false,
  hasHooks: () => false,
  decideNow: () => Decision.create({ plan: "p", version: 1, candidates }),
  candidates: () => candidates,
  limits: () => ({ contextWindow: 100_000, maxTokens: 100 }),
  countTokens: (text) => text.length,
};
const SAY = { $case: "say", value: { parts: [textPart("hi")] } };
const STOP = { $case: "stop", value: {} };
const callOf = (name) => ({ kind: { $case: "toolCall", value: { id: name, name, arguments: "{}" } } });

function newSession() {
  const address = { tenant: "t", sessionId: randomUUID() };
  const commits = async () =>
    (await bus.log.since(address, 0)).map(({ commit }) => commit.events.map(({ kind }) => kind.$case));

  /** Stores a message in the inbox. Its id is unique. */
  async function send(action) {
    const session = SessionInfo.create({ agent: "a", conversation: { channel: "api", peerKind: "direct" } });
    const input = { $case: "message", value: Inbound.create({ id: randomUUID(), action }) };
    const sequence = await bus.inbox.push(address, { format: FORMAT, session, input });
    return bus.inbox.peek(address, sequence - 1);
  }

  function newReplica(id, catalog) {
    const modelCalls = [];
    /** For each call that tool-executor was asked for directly: its tool, and whether the log had the call by then. */
    const directCalls = [];
    const tryOnce = async (_, { job: { call } }) => {
      directCalls.push([call.name, (await commits()).flat().includes("toolsRequested")]);
      return { result: textResult(call.id, "done", false) };
    };
    const callModel = ({ step: { epoch } }, signal) =>
      new Promise((resolve) => {
        const end = (result) => resolve({ type: "RecordModelResult", epoch, result: { attempts: [], ...result } });
        const answer = (...parts) => end({ ok: true, message: { role: Role.ASSISTANT, parts } });
        signal.addEventListener("abort", () => end({ ok: false, failure: { code: "aborted", message: "" } }));
        modelCalls.push({ answer, signal });
      });
    const runner = {
      ...{ id, callModel, bus: { ...bus, rpc: { tryOnce } }, config: () => config },
      store: new HostedSessionStore(bus, expect.fail),
      policies: { find: () => ({ ...policy, pending: catalog?.() }) },
      hooks: { has: () => false, afterTool: async (_, __, result) => result },
      logger: { warn: vi.fn(), error: ({ err }) => expect.soft(err).toBeUndefined() },
    };
    const idle = Promise.withResolvers();
    const active = new ActiveSession(runner, address, idle.resolve);
    onTestFinished(() => active.halt());
    return {
      ...{ runner, modelCalls, directCalls, idle: idle.promise },
      deliver(item, count = 1) {
        const delivery = { ...item, address, count, unbrokenFrom: item.sequence, ack: vi.fn(), abandon: vi.fn() };
        active.take(delivery);
        return delivery;
      },
      async modelCall(index) {
        await expect.poll(() => modelCalls.length, longTimeout).toBeGreaterThan(index);
        return modelCalls[index];
      },
    };
  }
  return { address, commits, send, newReplica };
}

test("a plain turn is two commits, and its item is the lease until the second", async () => {
  const { send, newReplica, commits } = newSession();
  const replica = newReplica(1);
  const delivery = replica.deliver(await send(SAY));
  const call = await replica.modelCall(0);
  expect(await commits()).toEqual([expect.arrayContaining(["messageAdmitted", "stepStarted", "leaseTaken"])]);
  expect(delivery.ack).not.toHaveBeenCalled();
  call.answer(textPart("hello"));
  await replica.idle;
  expect((await commits()).slice(1)).toEqual([expect.arrayContaining(["turnFinished", "leaseReleased"])]);
  expect(delivery.ack).toHaveBeenCalledOnce();
});

test("a replaced holder writes no answer and does not ack", async () => {
  const { send, newReplica, commits } = newSession();
  const [paused, successor, item] = [newReplica(1), newReplica(2), await send(SAY)];
  const stale = paused.deliver(item);
  const staleCall = await paused.modelCall(0);
  const fresh = successor.deliver(item, 2);
  const call = await successor.modelCall(0);
  staleCall.answer(textPart("stale"));
  await paused.idle;
  expect([stale.ack.mock.calls, stale.abandon.mock.calls]).toEqual([[], [[]]]);
  expect((await commits()).flat()).not.toContain("turnFinished");
  call.answer(textPart("fresh"));
  await successor.idle;
  expect(fresh.ack).toHaveBeenCalledOnce();
});

test("an append whose reply is lost is found in the log, and not made again", async () => {
  const { send, newReplica, commits } = newSession();
  const replica = newReplica(1);
  const { store } = replica.runner;
  vi.spyOn(store, "append").mockImplementationOnce(async (...args) => {
    await HostedSessionStore.prototype.append.apply(store, args);
    throw new Error("timed out");
  });
  replica.deliver(await send(SAY));
  (await replica.modelCall(0)).answer(textPart("hello"));
  await replica.idle;
  expect([(await commits()).length, replica.modelCalls.length]).toEqual([2, 1]);
});

test("a local call runs before its commit and shares it, with no job and no timer", async () => {
  const { address, send, newReplica, commits } = newSession();
  const timersBefore = await bus.timers.count();
  const replica = newReplica(1);
  replica.deliver(await send(SAY));
  (await replica.modelCall(0)).answer(callOf("clock"));
  (await replica.modelCall(1)).answer(textPart("noon"));
  await replica.idle;
  expect([replica.directCalls, (await commits()).length]).toEqual([[["clock", false]], 3]);
  expect([await bus.tools.newest(address), await bus.timers.count()]).toEqual([0, timersBefore]);
});

test("a call that reaches outside runs only after its commit", async () => {
  const { send, newReplica } = newSession();
  const replica = newReplica(1);
  replica.deliver(await send(SAY));
  (await replica.modelCall(0)).answer(callOf("web_fetch"));
  await replica.idle;
  expect(replica.directCalls).toEqual([["web_fetch", true]]);
});

test("after a stop on another replica, a call that reaches outside never runs", async () => {
  const { send, newReplica, commits } = newSession();
  const [holder, other] = [newReplica(1), newReplica(2)];
  holder.deliver(await send(SAY));
  const call = await holder.modelCall(0);
  other.deliver(await send(STOP));
  await other.idle;
  call.answer(callOf("web_fetch"));
  await holder.idle;
  expect(holder.directCalls).toEqual([]);
  expect((await commits()).flat()).not.toContain("toolsRequested");
});

test("a turn waits for its agent's catalog, and a stop does not", async () => {
  const { send, newReplica, commits } = newSession();
  const replica = newReplica(1, () => new Promise(() => {}));
  replica.deliver(await send(SAY));
  replica.deliver(await send(STOP));
  await replica.idle;
  expect(await commits()).toEqual([expect.arrayContaining(["turnStarted", "turnFinished"])]);
  expect(replica.modelCalls).toEqual([]);
});
