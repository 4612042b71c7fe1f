import { Pair, Sample } from "@turnpike/contracts/shadow";
import { appendPair, appendReview, appendSample, eraseShadows } from "@turnpike/event-store";
import { purge, shred } from "@turnpike/nats";
import { expect, test } from "vitest";
import { allRows, execute, filesHolding } from "./database.fixture.ts";
import { startRig } from "./rig.fixture.ts";

const rig = await startRig();
const { projections, databaseUrl } = rig;
const { bus } = rig.context;

const verdictOf = (regularFirst, primaryFirst = regularFirst, judge = "acme/judge") => ({
  ...{ method: "judge", regularFirst, primaryFirst, judge },
  winner: regularFirst === primaryFirst ? regularFirst : "tie",
});

/** Stores a sample, and its pair if it has a prompt. */
async function store(plan, id, { tenant = "default", prompt = "", ...fields } = {}) {
  const sample = Sample.create({ id, plan, sessionId: id, verdict: verdictOf("tie"), ...fields });
  const pair = Pair.create({ sampleId: id, prompt });
  if (prompt) await appendPair(bus, tenant, { sample, pair }, await bus.log.lastSequence());
  await appendSample(bus.nats, tenant, sample);
  return { ...sample, tenant };
}

/** Writes a sample again, as a replica does when NATS has forgotten the first message's id. */
function repeat(sample) {
  const batching = { store: (subject, body) => bus.nats.batching.store(subject, body, {}) };
  return appendSample({ batching }, "default", { ...sample, verdict: verdictOf("primary") });
}

const erase = async (sessionId, removal) =>
  eraseShadows(bus, { tenant: "default", sessionId }, await bus.log.lastSequence(), removal);

/** Every page of a plan's samples. */
async function read(tenant, { plan, after = 0 }) {
  const { rows, cursor, isLast } = await projections.samplePage(tenant, { plan, after, sinceMs: 0 });
  const samples = rows.map((row) => ({ ...Sample.decode(row.body), tenant: row.tenant }));
  const rest = isLast ? { samples: [], cursor } : await read(tenant, { plan, after: cursor });
  return { samples: [...samples, ...rest.samples], cursor: rest.cursor };
}

const idsOf = ({ samples }) => samples.map(({ id }) => id);
const list = (plan, more) => projections.pairs({ tenant: "default" }, { plan, winner: "", pageToken: "", ...more });

test("samples are read for one tenant or all, and each only once", async () => {
  await store("order", "late", { timeMs: 3 });
  await store("order", "theirs", { timeMs: 2, tenant: "other" });
  await store("order", "early", { timeMs: 1, verdict: undefined, missing: "judge_failed" });
  await store("another", "elsewhere");
  const all = await read(undefined, { plan: "order" });
  expect(idsOf(all)).toEqual(["late", "theirs", "early"]);
  expect(idsOf(await read("default", { plan: "order" }))).toEqual(["late", "early"]);

  const slow = await store("order", "slow", { timeMs: 0 });
  const next = await read(undefined, { plan: "order", after: all.cursor });
  expect(next.samples).toEqual([slow]);
  expect(await read(undefined, { plan: "order", after: next.cursor })).toEqual({ ...next, samples: [] });
});

test("a reader's cursor does not pass a tenant that another has been projected ahead of", async () => {
  await store("ahead", "mine");
  await rig.caughtUp();
  await rig.paused(async () => {
    const set = (change) =>
      execute(databaseUrl, `update projections.samples set sequence = sequence ${change} where id = 'mine'`);
    await set("+ 1000");
    expect(await read(undefined, { plan: "ahead" })).toEqual({ samples: [], cursor: 0 });
    await set("- 1000");
  });
});

test("the first of two samples with one id counts, in one batch or in two", async () => {
  await rig.paused(async () => repeat(await store("twice", "together")));
  const apart = await store("twice", "apart");
  await rig.caughtUp();
  await repeat(apart);
  const { samples } = await read("default", { plan: "twice" });
  expect(samples.map(({ id, verdict }) => `${id} ${verdict.winner}`)).toEqual(["together tie", "apart tie"]);
});

test("more samples than a page holds are all read, and pairs come in pages, the newest first", async () => {
  await Promise.all(Array.from({ length: 2100 }, (_, at) => store("many", `m${at}`, { timeMs: at })));
  expect(new Set(idsOf(await read(undefined, { plan: "many" }))).size).toBe(2100);

  const ids = Array.from({ length: 22 }, (_, at) => `p${at}`);
  for (const id of ids) await store("many", id, { prompt: id, verdict: verdictOf(id === "p3" ? "primary" : "tie") });
  const first = await list("many");
  const second = await list("many", { pageToken: first.nextPageToken });
  const promptsOf = ({ pairs }) => pairs.map(({ pair }) => pair.prompt);
  expect([...promptsOf(first), ...promptsOf(second), second.nextPageToken]).toEqual([...ids.toReversed(), ""]);
  expect(promptsOf(await list("many", { winner: "primary" }))).toEqual(["p3"]);
});

test("an erasure takes a pair's text out of Postgres's files, and leaves its sample", async () => {
  const stored = [
    await store("erased", "kept", { prompt: "kept\0text" }),
    await store("erased", "gone", { prompt: "doomed-text" }),
  ];
  expect(await projections.prompts(stored)).toEqual(["kept\0text", "doomed-text"]);
  await execute(databaseUrl, "analyze");
  expect(await filesHolding(databaseUrl, "doomed-text")).toBeGreaterThan(0);

  await erase("gone", shred);
  await expect.poll(() => projections.purged({ tenant: "default", sessionId: "gone" }), { timeout: 50_000 }).toBe(true);
  expect(await filesHolding(databaseUrl, "doomed-text")).toBe(0);
  expect(await projections.prompts(stored)).toEqual(["kept\0text", undefined]);
  expect(idsOf(await read("default", { plan: "erased" }))).toEqual(["kept", "gone"]);
});

test("a pair that is in one batch with its erasure is never written, and a later one is", async () => {
  await rig.paused(async () => {
    await store("batch", "before", { sessionId: "again", prompt: "before" });
    await erase("again", async () => {});
    await store("batch", "after", { sessionId: "again", prompt: "after" });
  });
  expect((await list("batch")).pairs.map(({ pair }) => pair.prompt)).toEqual(["after"]);
  await erase("again", purge);
});

test("agreement counts each person's latest verdict, and bias the latest judge's", async () => {
  const lengths = { regular: { answerCharacters: 5 }, primary: { answerCharacters: 9 } };
  const verdicts = {
    old: verdictOf("primary", "primary", "acme/earlier"),
    longer: verdictOf("primary"),
    shorter: verdictOf("regular"),
    first: verdictOf("regular", "primary"),
    unsure: verdictOf("tie", "primary"),
    same: { winner: "tie", method: "same_answer", judge: "acme/judge" },
  };
  for (const [id, verdict] of Object.entries(verdicts)) await store("people", id, { ...lengths, verdict });
  const reviews = [
    "ann old primary",
    "ann longer regular",
    "ann longer primary",
    "bo longer primary",
    "bo shorter primary",
    "bo first regular",
    "bo same tie",
  ];
  for (const [author, sampleId, winner] of reviews.map((line) => line.split(" "))) {
    await appendReview(bus.nats, "default", { author, sampleId, winner });
  }
  const agreement = await projections.agreement("default", "people");
  expect(agreement).toEqual({
    ...{ judge: "acme/judge", reviews: 4, pairs: 3, agreed: 2, opposed: 1 },
    ...{ low: expect.closeTo(0.125, 3), high: expect.closeTo(0.875, 3) },
    bias: { verdicts: 4, orderDisagreements: 2, choseFirst: 1, choseSecond: 0, longerWon: 1, shorterWon: 1 },
  });
  expect(await projections.agreement(undefined, "people")).toEqual(agreement);
  expect(await projections.agreement("other", "people")).toMatchObject({
    reviews: 0,
    low: undefined,
    bias: { verdicts: 0 },
  });
});

test("a rebuild gives the same rows", async () => {
  await rig.caughtUp();
  const before = await allRows(databaseUrl);
  await Array.fromAsync(projections.rebuild(new AbortController().signal));
  expect(await allRows(databaseUrl)).toEqual(before);
  expect([before.samples, before.pairs, before.reviews].map(({ length }) => length > 0)).toEqual([true, true, true]);
});
