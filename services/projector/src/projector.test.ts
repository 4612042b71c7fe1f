import { headers } from "@nats-io/transport-node";
import { Commit, Purpose } from "@turnpike/contracts/event";
import { LedgerEntry } from "@turnpike/contracts/ledger";
import { appendLedgerEntry, LOG_STREAM } from "@turnpike/event-store";
import { LIVE, openDatabase, readCursor, resetSchema, TABLES } from "@turnpike/projections/store";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { commitBatch } from "./commit.ts";
import { allRows, dropDatabase, execute } from "./database.fixture.ts";
import { foldBatch } from "./fold/batch.ts";
import { ProjectionBuilder } from "./projection-builder.ts";
import { event, startRig } from "./rig.fixture.ts";

const rig = await startRig();
const { append, context, databaseUrl, projections } = rig;
const { log, nats } = context.bus;

const oneOf = fc.constantFrom;
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const text = oneOf("", "a", "b", "\0", "x".repeat(3000));
const stage = oneOf(0, 1, 2, 3, 2 ** 32 - 1);
const count = oneOf(0, 7, 1234, 2 ** 32 - 1);
const fraction = oneOf(0, 0.1, 0.1 + 0.2, 0.65, 1 / 3, 1, -1, Number.NaN, Infinity, 1e300);
const group = oneOf("regular", "primary", "");
const attempt = fc.record({
  candidate: maybe(fc.record({ provider: oneOf("p"), model: text, group })),
  outcome: oneOf("ok", "ok", "skipped", "aborted", "lost", "server"),
  usage: maybe(fc.record({ inputTokens: count, outputTokens: count, cacheReadTokens: count })),
  costUsd: maybe(fraction),
  durationMs: count,
});
const decision = fc.record({
  ...{ plan: oneOf("auto", "\0"), version: stage, category: text, group, reason: text, pSimple: maybe(fraction) },
  judgeAttempts: fc.array(attempt, { maxLength: 1 }),
  assessment: maybe(fc.record({ stage, score: fraction, partial: fc.boolean(), protection: oneOf("", "applied") })),
});
const node = fc.record({ id: text, parentId: text, turn: stage, message: maybe(fc.record({ role: oneOf(2, 3, 99) })) });
const anyEvent = fc.oneof(
  ...Object.entries({
    sessionCreated: { agent: text, name: text },
    sessionImported: { nodes: fc.array(node, { maxLength: 2 }), leafId: text },
    branchActivated: { branch: maybe(fc.record({ leafId: text })) },
    stageDecided: { stage, turn: stage, decision: maybe(decision) },
    modelCalled: { stage, attempts: fc.array(attempt, { maxLength: 3 }) },
    stageEnded: { stage, status: oneOf("completed", "failed") },
    approvalRequested: { number: stage, deadlineMs: fraction },
    approvalEnded: { number: stage },
    replyQueued: { number: fc.nat(1_000_000) },
    replyEnded: { number: fc.nat(1_000_000) },
    taskStarted: { worker: text, parentId: text, turn: stage },
    feedbackGiven: { stage, score: fraction },
    sessionLabelled: { user: text, tags: fc.dictionary(oneOf("a", "b", "\0"), text, { noNullPrototype: true }) },
    answerChecked: { stage, result: maybe(fc.record({ status: oneOf(0, 1, 2, 3, 99), reason: text })) },
  }).map(([name, fields]) => fc.record(fields).map((value) => event(name, value))),
  node.map((value) => event("nodeAdded", value)),
);
const anyCommit = fc.record({
  tenant: oneOf("default", "other"),
  sessionId: fc.nat(15).map((number) => `s${number}`),
  timeMs: oneOf(1.8e12, 1.9e12, 0, Number.NaN, 1e300),
  events: fc.array(anyEvent, { maxLength: 5 }),
});

const charge = fc.record({
  origin: maybe(fc.record({ purpose: oneOf("step", "decider", "side"), key: text, plan: text, category: text })),
  userDigest: maybe(oneOf("ada", "bob", "cy", "di", "eve")),
  timeMs: oneOf(1.8e12, 1.9e12),
  usage: maybe(fc.record({ inputTokens: count, outputTokens: count })),
  costUsd: maybe(oneOf(0, 0.1, 1 / 3)),
  wasStarted: fc.boolean(),
});
const charges = fc.array(charge, { maxLength: 3 });
// A number that is not above its writer's last makes the entry a repeat.
const anyEntry = fc.record({ writer: fc.nat(9).map(String), number: fc.nat(50), started: charges, ended: charges });
const entries = await fc.sample(anyEntry, { seed: 7, numRuns: 100 });

// Ids repeat, so some samples and reviews are written twice.
const id = fc.oneof(text, fc.nat(20).map(String));
const sample = fc.record({
  id,
  plan: text,
  version: stage,
  timeMs: fraction,
  verdict: maybe(fc.record({ winner: text })),
});
const pair = fc.record({ sample, pair: fc.record({ sampleId: id, prompt: text }) });
const anyShadow = fc.record({
  sample,
  review: fc.record({ sampleId: id, author: text, winner: group }),
  pair,
  pairsErased: fc.record({}),
});
const shadows = await fc.sample(anyShadow, { seed: 7, numRuns: 25 });

/** As in a real ledger, a call whose end says that it was started is in an earlier entry, so no count is ever negative. */
async function appendEntry(tenant, entry, number) {
  const started = entry.ended.filter(({ wasStarted }) => wasStarted);
  for (const one of [{ writer: "starts", number, started }, entry]) {
    await appendLedgerEntry(nats, tenant, LedgerEntry.create(one));
  }
}

async function appendShadow(tenant, sessionId, records, isErased) {
  for (const [$case, value] of Object.entries(records)) {
    if ($case === "pairsErased" && !isErased) continue;
    const commit = Commit.create({
      tenant,
      sessionId: $case.startsWith("pair") ? `$pairs-${sessionId}` : "$samples",
      shadow: { kind: { $case, value } },
    });
    await nats.batching.store(`tp.log.${tenant}.${commit.sessionId}`, Commit.encode(commit).finish(), {});
  }
}

for (const [at, { sessionId, events, ...more }] of (await fc.sample(anyCommit, { seed: 7, numRuns: 400 })).entries()) {
  await append(sessionId, events, more);
  if (at % 4 === 0) await appendEntry(more.tenant, entries[at / 4], at + 1);
  if (at % 16 === 0) await appendShadow(more.tenant, sessionId, shadows[at / 16], at % 80 === 0);
}

// Random events seldom make a stage that a model answered and a person rated. Each of these is rated twice.
for (let version = 1; version <= 12; version++) {
  const attempts = [{ candidate: { provider: "p", model: "m", group: "regular" }, outcome: "ok" }];
  await append("rated", [
    event("stageDecided", { stage: version, decision: { plan: "auto", version, group: "regular" } }),
    event("modelCalled", { stage: version, purpose: Purpose.STEP, attempts }),
  ]);
  for (const score of [1, 0.3]) await append("rated", [event("feedbackGiven", { stage: version, score })]);
}

async function rows() {
  await rig.caughtUp();
  return allRows(databaseUrl);
}

test("any log gives the same rows wherever it is cut into batches", async () => {
  const expected = await rows();
  for (const { name } of TABLES) expect(expected[name].length, name).toBeGreaterThan(10);
  const head = await log.lastSequence();
  const stored = await Promise.all(Array.from({ length: head }, (_, at) => log.at(at + 1)));
  for (const size of [1, 13, head]) {
    const url = await rig.postgres.createDatabase();
    await using sql = openDatabase(url, { max: 1, connection: { synchronous_commit: "off" } });
    const { build } = await resetSchema(sql, LIVE, log.generation);
    for (let sequence = 0; sequence < head; sequence += size) {
      const commits = stored.slice(sequence, sequence + size);
      const { writes } = await foldBatch(sql, LIVE, commits);
      const from = { build, sequence, ahead: {} };
      await commitBatch(sql, LIVE, { from, to: { ...from, sequence: sequence + size }, bytes: 0, writes });
    }
    expect(await allRows(url)).toStrictEqual(expected);
  }
});

test("any log gives the same rows whichever tenants and sessions are projected ahead of the others", async () => {
  const expected = await rows();
  const head = await log.lastSequence();
  const session = fc.oneof(
    oneOf("*"),
    fc.nat(15).map((number) => `s${number}`),
  );
  const key = fc.tuple(oneOf("default", "other"), session).map((tokens) => tokens.join("."));
  const wanted = fc.array(fc.record({ key, sequence: fc.nat(head) }), { minLength: 1, maxLength: 4 });
  for (const seed of [1, 2, 3]) {
    const url = await rig.postgres.createDatabase();
    await using sql = openDatabase(url, { max: 1, connection: { synchronous_commit: "off" } });
    const builder = new ProjectionBuilder(context, sql, LIVE, await resetSchema(sql, LIVE, log.generation));
    for (const some of await fc.sample(wanted, { seed, numRuns: 5 })) await builder.stepAhead(some);
    expect(builder.cursor.ahead).not.toEqual({});
    while (await builder.step(head));
    expect([await allRows(url), builder.cursor.ahead]).toStrictEqual([expected, {}]);
  }
});

test.each([
  ["the database is dropped", () => dropDatabase(databaseUrl)],
  ["the schema is dropped", () => execute(databaseUrl, `drop schema ${LIVE} cascade`)],
  ["a table is dropped", () => execute(databaseUrl, `drop table ${LIVE}.nodes`)],
  [
    "the tables are emptied",
    () => execute(databaseUrl, `truncate ${LIVE}.cursor, ${TABLES.map(({ name }) => `${LIVE}.${name}`)}`),
  ],
  [
    "the layout is another",
    () => execute(databaseUrl, `delete from ${LIVE}.nodes; update ${LIVE}.cursor set layout = 'old'`),
  ],
  [
    "the log is another",
    () => execute(databaseUrl, `delete from ${LIVE}.nodes; update ${LIVE}.cursor set generation = 0`),
  ],
])("the same rows come back by themselves when %s", async (_, damage) => {
  const expected = await rows();
  await damage();
  await expect.poll(rows, { timeout: 50_000 }).toStrictEqual(expected);
});

test("a rebuild repairs the rows while reads go on", async () => {
  const expected = await rows();
  await execute(databaseUrl, `delete from ${LIVE}.calls`);
  let reading = true;
  const reads = (async () => {
    while (reading) expect((await rig.caughtUp()).sessions).toHaveLength(1);
  })();
  const [one, other] = await Promise.all(
    [1, 2].map(() => Array.fromAsync(projections.rebuild(new AbortController().signal))),
  );
  reading = false;
  await reads;
  const head = await log.lastSequence();
  expect([one.at(-1), other.at(-1)]).toEqual(Array(2).fill({ sequence: head, head, done: true }));
  expect(await rows()).toStrictEqual(expected);
});

test("a projector whose cursor has moved on writes nothing", async () => {
  await using sql = openDatabase(databaseUrl);
  await rig.caughtUp();
  const stale = new ProjectionBuilder(context, sql, LIVE, await readCursor(sql, LIVE, log.generation));
  const head = await append("late", [event("modelCalled", { attempts: [{ outcome: "lost" }] })]);
  const expected = await rows();
  await expect(stale.step(head)).rejects.toThrow("moved by another projector");
  expect(await rows()).toStrictEqual(expected);
});

test("unreadable and deleted commits are passed over", async () => {
  const missingBlob = headers();
  missingBlob.set("Turnpike-Blob", "gone");
  await rig.paused(async () => {
    await nats.client.publish("tp.log.default.junk", new Uint8Array([0x3a, 0xff, 0xff, 0x01]));
    await nats.client.publish("tp.log.default.junk", undefined, { headers: missingBlob });
    await append("after", [event("sessionCreated")]);
    await nats.manager.streams.deleteMessage(LOG_STREAM, await append("deleted", []));
  });
  expect((await rig.caughtUp()).sessions).toMatchObject([{ id: "after" }]);
});

test("a commit of a newer format is waited for, and the lag says so", async () => {
  const { seq } = await nats.client.publish(
    "tp.log.default.new",
    Commit.encode(Commit.create({ format: 99 })).finish(),
  );
  await expect(rig.caughtUp()).rejects.toMatchObject({
    code: "projections_behind",
    message: expect.stringContaining(`commit ${seq - 1} of ${seq}`),
  });
  expect(await context.metrics.metrics()).toContain("turnpike_projection_lag_commits 1\n");
  await nats.manager.streams.deleteMessage(LOG_STREAM, seq);
});

test("it starts while Postgres is down, and carries on after NATS restarts", async () => {
  await rig.paused(() => rig.postgres.halt());
  await append("meanwhile", [event("sessionCreated")]);
  await expect(rig.caughtUp()).rejects.toMatchObject({ kind: "unavailable", code: "postgres_unavailable" });
  await rig.postgres.resume();
  await expect.poll(rig.caughtUp, { timeout: 50_000 }).toMatchObject({ sessions: [{ id: "meanwhile" }] });

  await rig.nats.halt();
  await rig.nats.resume();
  await expect.poll(() => nats.connection.rtt(), { timeout: 50_000 }).toBeTypeOf("number");
  await append("later", [event("sessionCreated")]);
  await expect.poll(rig.caughtUp, { timeout: 50_000 }).toMatchObject({ sessions: [{ id: "later" }] });
});
