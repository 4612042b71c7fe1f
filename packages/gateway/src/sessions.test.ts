import { Commit, Purpose } from "@turnpike/contracts/event";
import { connectBus, LOG_STREAM } from "@turnpike/event-store";
import { purge } from "@turnpike/nats";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { WriteBacklog } from "./backlog.ts";
import { findStage, initialState } from "./evolve.ts";
import { History } from "./history.ts";
import { GatewaySessions } from "./sessions.ts";
import { answer, request, toolResult, user } from "./simulation.fixture.ts";

const nats = await startTestNats();
const bus = await connectBus({ url: nats.url, streamReplicas: 1, leaseMs: 500 });
afterAll(async () => {
  await bus.close();
  await nats.stop();
});
afterEach(() => vi.restoreAllMocks());

/** Its requests would wait for the log for an hour, so a test that makes one wait in vain does not end. */
function replica(maxBytes = Infinity) {
  const backlog = new WriteBacklog(() => {}, { waitMs: 3_600_000, maxBytes });
  return Object.assign(new GatewaySessions(bus, backlog, () => {}), { backlog });
}
const newAddress = () => ({ tenant: "t", sessionId: crypto.randomUUID() });
const greeting = (text) => request(initialState, [user(text)], answer(`re: ${text}`));
const eventsOf = async (address, name) =>
  (await bus.log.since(address, 0)).flatMap(({ commit }) => commit.events.filter(({ kind }) => kind.$case === name));

async function send(sessions, address, messages, result) {
  const state = await sessions.stateFor(address, new History(messages), false);
  await sessions.record(address, request(state, messages, result));
}

function countReads() {
  const spies = ["head", "at", "next"].map((method) => vi.spyOn(bus.log, method));
  return () => spies.reduce((sum, { mock }) => sum + mock.calls.length, 0);
}

test("a new session, and one that this replica wrote last, need no read, and no commit holds the state", async () => {
  const [sessions, address, calling] = [replica(), newAddress(), answer("", ["a"])];
  const reads = countReads();
  await send(sessions, address, [user("work")], calling);
  await send(sessions, address, [user("work"), calling.message, toolResult("a")], answer("done"));
  expect(reads()).toBe(0);
  const { data } = await bus.nats.batching.read(LOG_STREAM, { last_by_subj: `tp.log.t.${address.sessionId}` });
  expect(JSON.stringify(Commit.decode(data))).not.toMatch(/gateway|decision/);
});

test("requests that end together share one write", async () => {
  const [sessions, address] = [replica(), newAddress()];
  await Promise.all(Array.from({ length: 20 }, (_, index) => sessions.record(address, greeting(`${index}`))));
  expect(await bus.log.since(address, 0)).toHaveLength(1);
  expect(await eventsOf(address, "requestEnded")).toHaveLength(20);
});

test.each([
  ["was stored", true],
  ["was not stored", false],
])("a write that got no answer and %s is recorded once, although another replica wrote next", async (_, isStored) => {
  const [one, other, address] = [replica(), replica(), newAddress()];
  const append = bus.log.append.bind(bus.log);
  vi.spyOn(bus.log, "append").mockImplementationOnce(async (commit) => {
    if (isStored) await append(commit);
    await other.record(address, greeting("other"));
    throw new Error("timeout");
  });
  await one.record(address, greeting("one"));
  expect((await eventsOf(address, "modelCalled")).map(({ kind }) => kind.value.epoch)).toEqual([1, 2]);
});

test("a session whose commits were removed starts again", async () => {
  const [sessions, address] = [replica(), newAddress()];
  await sessions.record(address, greeting("before"));
  await bus.log.remove(address, (await bus.log.head(address)).sequence + 1, purge);
  await sessions.record(address, greeting("after"));
  expect(await eventsOf(address, "sessionCreated")).toHaveLength(1);
});

test("a cold replica reads a bounded amount, with a snapshot or without", async () => {
  const [writer, address] = [replica(), newAddress()];
  const saving = vi.spyOn(bus.snapshots, "save");
  for (let index = 0; index < 330; index++) await writer.record(address, greeting(`${index}`));
  await Promise.all(saving.mock.results.map(({ value }) => value));
  const reads = countReads();
  expect(await replica().load(address)).toEqual(writer.cached(address));
  const withSnapshot = reads();
  expect(withSnapshot).toBeLessThan(20);

  await bus.snapshots.remove(address, purge);
  expect(await replica().load(address)).toMatchObject({ ...writer.cached(address), stages: expect.any(Array) });
  expect(reads() - withSnapshot).toBeLessThan(200);
});

test("a long session of format 1 continues in the same stage, and is not read whole", async () => {
  const address = newAddress();
  const calling = answer("", ["a"]);
  const { request: digests, decision } = request(initialState, [user("work")], calling, { stuckAfter: 3 });
  let previous = 0;
  for (let epoch = 1; epoch <= 200; epoch++) {
    const stage = { number: 9, decision, steps: epoch };
    const bookmarks = [{ ...digests, leafId: "n40", turn: 7, stage, failuresInRow: 1 }];
    const gateway = {
      lastNode: 40,
      lastTurn: 7,
      lastStage: 9,
      lastEpoch: epoch,
      ratedStage: 9,
      rating: 0.5,
      bookmarks,
    };
    const events = [{ kind: { $case: "modelCalled", value: { epoch, purpose: Purpose.STEP, stage: 9 } } }];
    previous = await bus.log.append(Commit.create({ ...address, previous, events, gateway }));
  }
  const [sessions, reads] = [replica(), countReads()];
  await send(sessions, address, [user("work"), calling.message, toolResult("a", true)], answer("", ["b"]));
  expect(reads()).toBeLessThan(140);
  const state = sessions.cached(address);
  expect(state).toMatchObject({ lastNode: 42, lastTurn: 7, lastStage: 9, lastEpoch: 201 });
  expect(findStage(state, 9)).toMatchObject({ status: "", steps: 201, failuresInRow: 2, feedback: 0.5 });
});

test("a full store makes no request wait, the backlog has a limit, and it is written when there is room", async () => {
  const [sessions, address] = [replica(1_000_000), newAddress()];
  const limitLog = (max_bytes) => bus.nats.manager.streams.update(LOG_STREAM, { max_bytes });
  await sessions.record(address, greeting("first"));
  await limitLog((await bus.nats.manager.streams.info(LOG_STREAM)).state.bytes + 10);
  onTestFinished(() => limitLog(-1));

  for (let index = 0; index < 5; index++) {
    sessions.backlog.admit();
    await send(sessions, address, [user("a"), answer(`${index}`).message, user("x".repeat(200_000))], answer("ok"));
  }
  expect(() => sessions.backlog.admit()).toThrow(
    expect.objectContaining({ code: "write_backlog_full", message: expect.stringContaining("storage is full") }),
  );

  await limitLog(-1);
  await sessions.backlog.drain();
  expect(await eventsOf(address, "requestEnded")).toHaveLength(6);
  expect(() => sessions.backlog.admit()).not.toThrow();
});
