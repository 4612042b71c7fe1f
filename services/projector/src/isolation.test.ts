import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ListSessionsRequest } from "@turnpike/contracts/session_view";
import { LAYOUT, LIVE, openDatabase, readCursor, STAGING, sideSchemas } from "@turnpike/projections/store";
import { expect, test } from "vitest";
import { BatchThrottle } from "./batch-throttle.ts";
import { Leader } from "./lead.ts";
import { openLock } from "./lock.ts";
import { Purge } from "./purge.ts";
import { event, startRig } from "./rig.fixture.ts";

const rig = await startRig();
const { append, context, databaseUrl, projections } = rig;
const { log, nats } = context.bus;

const node = (id, value = "") => event("nodeAdded", { id, message: { parts: [{ kind: { $case: "text", value } }] } });
const listed = async (tenant) =>
  (await projections.list({ tenant }, ListSessionsRequest.create())).sessions.map(({ id }) => id);
const pathOf = async (tenant, sessionId, nodeId) =>
  (await projections.path({ tenant, sessionId }, nodeId)).map(({ id }) => id);

/** More than two batches of the projector. */
async function burst(tenant) {
  for (let count = 0; count < 30; count++) await append("burst", [node(`n${count}`, "x".repeat(400_000))], { tenant });
}

/** Answers a read with a single pass of the projector, and checks that this has not got through the log. */
async function inOnePass(read) {
  await using sql = openDatabase(databaseUrl, { max: 1 });
  await using lock = openLock(databaseUrl);
  await using leader = new Leader(context, sql, lock, new Purge(context, sql));
  using throttle = new BatchThrottle(nats.connection, new AbortController().signal);
  await nats.connection.flush();
  const reading = read();
  await throttle.rest(50_000);
  await throttle.serve((wanted) => leader.pass(wanted));
  const schema = (await sideSchemas(sql)).includes(STAGING) ? STAGING : LIVE;
  expect((await readCursor(sql, schema, log.generation)).sequence).toBeLessThan((await log.lastSequence()) - 5);
  return reading;
}

test("a read does not wait for the commits of other tenants and sessions", async () => {
  await append("early", [node("a")], { tenant: "quiet" });
  await rig.caughtUp();
  await rig.paused(async () => {
    await append("other", [node("a")], { tenant: "noisy" });
    expect([await listed("quiet"), await listed("unknown")]).toEqual([["early"], []]);
    await append("other", [node("a")], { tenant: "quiet" });
    expect(await pathOf("quiet", "early", "a")).toEqual(["a"]);
    for (const sessionId of ["never", "*", "a b"]) {
      await expect(pathOf("quiet", sessionId, "a")).rejects.toMatchObject({ code: "unknown_session" });
    }
  });
});

test("a tenant whose own commit lies behind another's burst is projected first", async () => {
  await rig.caughtUp();
  await rig.paused(async () => {
    await burst("noisy");
    await append("late", [node("a")], { tenant: "second" });
    expect(await inOnePass(() => listed("second"))).toEqual(["late"]);
  });
  await rig.caughtUp();
  const { session } = await projections.tree("second", { sessionId: "late", pageToken: "" });
  expect(session.nodes).toBe(1);
});

test("a session whose own commit lies behind its tenant's burst is projected first", async () => {
  await rig.paused(async () => {
    await burst("noisy");
    await append("edited", [node("a")], { tenant: "noisy" });
    expect(await inOnePass(() => pathOf("noisy", "edited", "a"))).toEqual(["a"]);
  });
});

test("a new layout is read while it is built, and replaces the old one only when that one's projector has gone", async () => {
  await rig.caughtUp();
  await using earlier = openDatabase(databaseUrl, { max: 1 });
  const live = async () => (await earlier`select layout from ${earlier(LIVE)}.cursor`)[0].layout;
  const sessions = async () => (await earlier`select from ${earlier(LIVE)}.sessions`).length;
  const before = await sessions();
  await rig.paused(async () => {
    await earlier`update ${earlier(LIVE)}.cursor set layout = 'earlier'`;
    await earlier`select pg_advisory_lock(hashtext('turnpike projector'))`;
    await append("meanwhile", [node("a")], { tenant: "third" });
    expect(await inOnePass(() => listed("third"))).toEqual(["meanwhile"]);
  });
  await expect.poll(projections.lag, { timeout: 50_000 }).toMatchObject({ commits: 0 });
  await append("then", [node("a")], { tenant: "third" });
  expect(await listed("third")).toEqual(["then", "meanwhile"]);
  expect([await live(), await sessions()]).toEqual(["earlier", before]);

  await earlier`select pg_advisory_unlock_all()`;
  await expect.poll(live, { timeout: 50_000 }).toBe(LAYOUT);
  expect([await listed("third"), await sideSchemas(earlier)]).toEqual([["then", "meanwhile"], []]);
});

test("the staging schema of another release is dropped only once its projector has gone", async () => {
  await using other = openDatabase(databaseUrl, { max: 1 });
  const [running, abandoned] = ["projections_0000000000000001", "projections_0000000000000002"];
  await rig.paused(async () => {
    await other.unsafe(`create schema ${running}; create schema ${abandoned}`);
    await other`select pg_advisory_lock(hashtext(${`turnpike projector ${running}`}))`;
  });
  await expect.poll(() => sideSchemas(other), { timeout: 50_000 }).toEqual([running]);
});

test("no query names the live schema, which has another layout during an upgrade", () => {
  const sources = globSync(join(import.meta.dirname, "../../../packages/projections/src/**/*.ts"));
  expect(sources.length).toBeGreaterThan(10);
  expect(sources.filter((file) => /(from|join) projections\./.test(readFileSync(file, "utf8")))).toEqual([]);
});
