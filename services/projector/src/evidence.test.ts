import { Purpose } from "@turnpike/contracts/event";
import {
  ListExamplesRequest,
  ReplayRequest,
  ReportRequest,
  TimelineRequest,
} from "@turnpike/contracts/evidence_service";
import { LedgerEntry } from "@turnpike/contracts/ledger";
import { Role } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import { PlanVersion } from "@turnpike/contracts/plan";
import { appendLedgerEntry } from "@turnpike/event-store";
import { describe, expect, test } from "vitest";
import { event, startRig } from "./rig.fixture.ts";

const rig = await startRig();
const { projections } = rig;
const decisions = new Map();
let entries = 0;

/** Appends a commit after the ledger's entry for its calls, as a service does. */
async function append(sessionId, events, more = {}) {
  const chargesOf = (purpose, stage, attempts = []) =>
    attempts.map((attempt) => ({
      ...attempt,
      // A decider is asked before the stage has a category.
      origin: { ...decisions.get(`${sessionId} ${stage}`), purpose, ...(purpose === "decider" && { category: "" }) },
      timeMs: more.timeMs,
      failed: attempt.outcome !== "ok" && attempt.outcome !== "aborted",
    }));
  const ended = events.flatMap(({ kind: { $case, value } }) => {
    if ($case === "modelCalled") return chargesOf(value.stage ? "step" : "summary", value.stage, value.attempts);
    if ($case !== "stageDecided") return [];
    decisions.set(`${sessionId} ${value.stage}`, value.decision);
    return chargesOf("decider", value.stage, value.decision.judgeAttempts);
  });
  const entry = LedgerEntry.create({ writer: "test", number: ++entries, ended });
  await appendLedgerEntry(rig.context.bus.nats, more.tenant ?? "default", entry);
  return rig.append(sessionId, events, more);
}

const DAY_MS = 86_400_000;
const small = { provider: "p", model: "small", group: "regular" };
const large = { provider: "p", model: "large", group: "primary" };
const PRICES = { "p/small": { input: 1, output: 2 }, "p/large": { input: 10, output: 20, cacheRead: 1 } };

function facts({ threshold = 0.8, prices = PRICES } = {}) {
  const plan = { decider: { protocol: "local" }, categories: [{ candidates: [small, large], threshold, floor: 0.5 }] };
  const versions = [1, 2].map((number) => PlanVersion.create({ number, plan }));
  return { versions, activeVersion: 1, priceOf: (model) => prices[model] };
}

/** At today's prices it costs $0.002 on small and $0.02 on large. */
const usage = { inputTokens: 1000, outputTokens: 500 };
const ok = (candidate, more = {}) => ({
  candidate,
  outcome: "ok",
  usage,
  costUsd: 0.001,
  durationMs: 300,
  firstTokenMs: 100,
  ...more,
});
const decided = (plan, stage, decision = {}) =>
  event("stageDecided", {
    stage,
    decision: { plan, version: 1, group: "regular", reason: "simple_task", pSimple: 0.9, ...decision },
  });
const called = (stage, ...attempts) =>
  event("modelCalled", { stage, purpose: stage ? Purpose.STEP : Purpose.SUMMARY, attempts });
const rated = (stage, score) => event("feedbackGiven", { stage, score });
const said = (id, text) => event("nodeAdded", { id, message: { role: Role.USER, parts: [textPart(text)] } });
const onPrimary = (reason, more) => ({ group: "primary", reason, ...more });

const timeline = (sessionId, pageToken = "") =>
  projections.timeline("default", TimelineRequest.create({ sessionId, pageToken }));
const report = (plan, more = {}, given = facts(), tenant = "default") =>
  projections.report(tenant, ReportRequest.create({ plan, ...more }), given);
const replay = (plan, $case, value, given = facts()) =>
  projections.replay("default", ReplayRequest.create({ plan, trust: { $case, value } }), given);

describe("a timeline", () => {
  test("counts a late, an aborted and a stageless call, and keeps an unknown cost unknown", async () => {
    await append("late", [decided("late", 1), event("stageEnded", { stage: 1, status: "interrupted" })]);
    await append("late", [called(1, ok(small, { outcome: "aborted" })), called(0, ok(large))]);
    const { session, stages, otherCalls } = await timeline("late");
    expect(session.spend).toMatchObject({ inputTokens: 2000, costUsd: 0.002 });
    expect(stages).toMatchObject([{ execution: { status: "interrupted", calls: [{}] }, assessment: undefined }]);
    expect(otherCalls).toMatchObject([{ purpose: Purpose.SUMMARY }]);

    await append("late", [called(1, { candidate: small, outcome: "lost" }, ok(small, { costUsd: undefined }))]);
    expect((await timeline("late")).session.spend).toMatchObject({
      costUsd: undefined,
      knownCostUsd: 0.002,
      unpricedAttempts: 2,
    });
  });

  test("scores by a person, else by the latest complete verdict, and never an outage", async () => {
    const verdict = (at, stage, score, partial = false) =>
      decided("scores", at, { assessment: { stage, score, partial, source: "decider" } });
    const ran = [1, 2, 3, 4].flatMap((stage) => [decided("scores", stage), called(stage, ok(small))]);
    await append("scores", [...ran, decided("scores", 5), called(5, { candidate: small, outcome: "server" })]);
    await append("scores", [verdict(11, 1, 0.4), verdict(12, 1, 0), verdict(13, 1, 1, true), verdict(14, 2, 1, true)]);
    await append("scores", [rated(3, 0.25), verdict(15, 3, 1), rated(5, 0), rated(99, 1)]);
    const { stages } = await timeline("scores");
    expect(stages.slice(0, 5).map(({ assessment }) => assessment?.score)).toEqual([
      0,
      undefined,
      0.25,
      undefined,
      undefined,
    ]);
    expect(stages.map(({ stage }) => stage)).not.toContain(99);
    expect((await report("scores")).total).toMatchObject({ scored: 2, competence: 0.125, coverage: 0.5 });
  });

  test("is paged in the log's order, whatever the stages' numbers", async () => {
    const numbers = Array.from({ length: 1002 }, (_, at) => at + 2);
    await append("paged", [
      called(0, ok(large)),
      ...numbers.flatMap((stage) => [decided("paged", stage), called(stage, ok(small))]),
    ]);
    await append("paged", [called(1, ok(small))]);
    await append("paged", [decided("paged", 1), called(0, ok(large))]);
    const first = await timeline("paged");
    const second = await timeline("paged", first.nextPageToken);
    const stages = [...first.stages, ...second.stages];
    expect(stages.map(({ stage, execution }) => [stage, execution.calls.length])).toEqual(
      [...numbers, 1].map((stage) => [stage, 1]),
    );
    expect([first.otherCalls.length + second.otherCalls.length, second.nextPageToken]).toEqual([2, ""]);
  });
});

describe("a report", async () => {
  const cached = { usage: { ...usage, cacheReadTokens: 1000 } };
  const judge = ok({ provider: "p", model: "small" });
  const protection = (protection) => ({ stage: 1, score: 0.2, floor: 0.5, protection, source: "decider" });
  await append("report", [
    ...[decided("report", 1, { durationMs: 20, judgeAttempts: [judge] }), called(1, ok(small))],
    ...[
      decided("report", 2, onPrimary("low_competence", { assessment: protection("applied") })),
      called(2, ok(large, cached)),
    ],
    ...[
      decided("report", 3, { fallbackCause: "timeout" }),
      called(3, ok(small, { outcome: "empty" }), ok(large)),
      rated(3, 1),
    ],
  ]);
  await append("report", [decided("report", 4, { version: 2 }), called(4, ok(small))], { timeMs: 3.5 * DAY_MS });

  test("prices both sides as of today, and charges overhead to the plan alone", async () => {
    const { total, groups, reasons, firstTokenMs } = await report("report");
    expect(total).toMatchObject({
      ...{
        stages: 4,
        scored: 2,
        competence: 0.6,
        coverage: 0.5,
        protectionsApplied: 1,
        relays: 1,
        deciderFallbacks: 1,
      },
      ...{ spend: { costUsd: 0.006, cacheReadTokens: 1000 }, costUsd: 0.039, allPrimaryCostUsd: 0.071 },
    });
    expect(groups).toMatchObject([
      { group: "decider", stages: 0, competence: undefined, costUsd: 0.002, allPrimaryCostUsd: 0 },
      { group: "primary", share: 0.5, competence: 1, costUsd: 0.031, allPrimaryCostUsd: 0.031 },
      { group: "regular", share: 0.5, competence: 0.2, costUsd: 0.006, allPrimaryCostUsd: 0.04, saving: 0.85 },
    ]);
    expect(reasons).toEqual([
      { group: "primary", reason: "low_competence", stages: 1 },
      { group: "regular", reason: "simple_task", stages: 3 },
    ]);
    expect(firstTokenMs).toEqual({ p50: 100, p95: 400 });
  });

  test("leaves a comparison unknown when a price is", async () => {
    const { total, unpricedModels } = await report("report", {}, facts({ prices: { "p/large": PRICES["p/large"] } }));
    expect(total).toMatchObject({ costUsd: undefined, saving: undefined, allPrimaryCostUsd: 0.071 });
    expect(unpricedModels).toEqual(["p/small"]);
  });

  test("can be narrowed, and holds one tenant's stages", async () => {
    expect((await report("report", { version: 1 })).total.stages).toBe(3);
    expect((await report("report", { sinceMs: 3.9 * DAY_MS })).days).toMatchObject([{ dayMs: 3 * DAY_MS, stages: 1 }]);
    const { total } = await report("report", {}, facts(), "other");
    expect(total).toMatchObject({ stages: 0, share: undefined, competence: undefined, coverage: undefined });
  });
});

describe("a replay", async () => {
  const applied = { assessment: { stage: 3, protection: "applied" } };
  const decisions = [
    onPrimary("complex_task", { pSimple: 0.6 }),
    onPrimary("complex_task", { pSimple: 0.65 }),
    { pSimple: 0.9 },
    onPrimary("low_competence", { pSimple: 0.95, ...applied }),
    { reason: "single_group", pSimple: undefined },
  ];
  await append(
    "replay",
    decisions.flatMap((one, at) => [decided("replay", at + 1, one), called(at + 1, ok(one.group ? large : small))]),
  );

  test("recounts, keeps protected stages on primary, and says what it left out", async () => {
    expect(await replay("replay", "threshold", 0.65)).toEqual({
      ...{
        plan: "replay",
        threshold: 0.65,
        stages: 4,
        protectedStages: 1,
        allPrimaryCostUsd: 0.08,
        unpricedModels: [],
      },
      recorded: { regular: 1, primary: 3, regularShare: 0.25, estimatedCostUsd: 0.062 },
      replayed: { regular: 2, primary: 2, regularShare: 0.5, estimatedCostUsd: 0.044 },
      leftOut: [{ group: "regular", reason: "single_group", stages: 1 }],
    });
    expect((await replay("replay", "preset", "entrusted")).replayed).toMatchObject({ regular: 3, primary: 1 });
    expect(await replay("unused", "threshold", 0.5)).toMatchObject({
      stages: 0,
      recorded: undefined,
      replayed: undefined,
    });
  });

  test("compares as the router does, at the edges of floating point", async () => {
    const odds = [0.57, 0.58, 0.1 + 0.7, 0.29, 0.5699999999999];
    await append(
      "edges",
      odds.map((pSimple, at) => decided("edges", at + 1, { pSimple })),
    );
    for (const threshold of [0, 0.29, 0.57, 0.58, 0.8, 1]) {
      expect((await replay("edges", "threshold", threshold)).replayed.regular).toBe(
        odds.filter((p) => p >= threshold).length,
      );
    }
  });

  test("refuses what is no threshold", async () => {
    await expect(replay("replay", "threshold", 80)).rejects.toThrow("from 0 to 1");
    await expect(replay("replay", "preset", "trustd")).rejects.toThrow('"trusted"');
  });
});

test("examples are the scored stages that one group answered and whose text is stored", async () => {
  const ran = (stage, ...models) => [decided("train", stage), ...models.map((model) => called(stage, ok(model)))];
  await append("train", [said("a", "easy"), ...ran(1, small), rated(1, 0.2), ...ran(2, small), rated(2, 1)]);
  await append("train", [
    said("b", "mixed"),
    ...ran(3, small, large),
    rated(3, 1),
    said("c", "unrated"),
    ...ran(4, small),
  ]);
  await append("train", [
    said("d", "hard"),
    ...ran(5, large),
    decided("train", 6, { assessment: { stage: 5, score: 0.5, source: "decider" } }),
  ]);
  const request = ListExamplesRequest.create({ plan: "train" });
  expect((await projections.examples({ tenant: "default" }, request, facts())).examples).toMatchObject([
    { stage: 1, prompt: "easy", group: "regular", score: 0.2, fromFeedback: true, ok: false },
    { stage: 5, prompt: "hard", group: "primary", score: 0.5, fromFeedback: false, ok: true },
  ]);
  expect(await projections.examples({ tenant: "other" }, request, facts())).toMatchObject({
    examples: [],
    nextPageToken: "",
  });
});

test("examples are paged", async () => {
  const stages = Array.from({ length: 1001 }, (_, at) => at + 1);
  await append(
    "many",
    stages.flatMap((at) => [said(`n${at}`, `${at}`), decided("many", at), called(at, ok(small)), rated(at, 1)]),
  );
  const first = await projections.examples({ tenant: "default" }, { plan: "many", pageToken: "" }, facts());
  const second = await projections.examples(
    { tenant: "default" },
    { plan: "many", pageToken: first.nextPageToken },
    facts(),
  );
  expect([...first.examples, ...second.examples].map(({ prompt }) => Number(prompt))).toEqual(stages);
});
