import { CheckStatus } from "@turnpike/contracts/check";
import { Purpose } from "@turnpike/contracts/event";
import { ListExamplesRequest, ReportRequest, TimelineRequest } from "@turnpike/contracts/evidence_service";
import { Role } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import { PlanVersion } from "@turnpike/contracts/plan";
import { Pair, Sample } from "@turnpike/contracts/shadow";
import { appendPair, appendSample } from "@turnpike/event-store";
import { PlanStore } from "@turnpike/plans";
import { expect, test } from "vitest";
import { execute } from "./database.fixture.ts";
import { event, startRig } from "./rig.fixture.ts";

const rig = await startRig();
const { projections, context } = rig;
const candidates = ["regular", "primary"].map((group) => ({ provider: "p", model: group, group }));

function factsOf({ threshold = 0.8, ...settings } = {}) {
  const plan = { decider: { protocol: "local" }, categories: [{ candidates, threshold, floor: 0.5 }], ...settings };
  return { versions: [PlanVersion.create({ number: 1, plan })], activeVersion: 1, priceOf: () => undefined };
}

/** A stage that the regular group answered. */
const ran = (plan, stage, decision = {}) => [
  event("nodeAdded", { id: `n${stage}`, message: { role: Role.USER, parts: [textPart(`prompt ${stage}`)] } }),
  event("stageDecided", { stage, decision: { plan, version: 1, group: "regular", ...decision } }),
  event("modelCalled", { stage, purpose: Purpose.STEP, attempts: [{ candidate: candidates[0], outcome: "ok" }] }),
];
const assessing = (stage, score, source) => ({ assessment: { stage, score, source, floor: 0.5 } });
const rated = (stage, score) => event("feedbackGiven", { stage, score });
const checked = (stage, status) => event("answerChecked", { stage, result: { status } });

const report = (plan, settings) => projections.report("default", ReportRequest.create({ plan }), factsOf(settings));
const examples = (plan, more = {}, tenant = "default") =>
  projections.examples({ tenant }, ListExamplesRequest.create({ plan, ...more }), factsOf());

/** For each stage, the source that counts and all its scores. */
async function scoresIn(sessionId) {
  const { stages } = await projections.timeline("default", TimelineRequest.create({ sessionId }));
  return stages.map(({ assessment }) =>
    [
      assessment?.source || "unrated",
      ...(assessment?.scores ?? []).map(({ source, value }) => `${source} ${value}`),
    ].join(", "),
  );
}

test("every score names its source, and a rule's is shown and never counted", async () => {
  await rig.append("mixed", [
    ...[...ran("mixed", 1), ...ran("mixed", 2, assessing(1, 0.15, "rule")), checked(2, CheckStatus.FAILED)],
    ...[...ran("mixed", 3, assessing(2, 1, "decider")), checked(3, CheckStatus.PASSED), rated(3, 0.25)],
    ...[...ran("mixed", 4, assessing(3, 0.25, "person")), checked(4, CheckStatus.UNCHECKED)],
    ...[...ran("mixed", 5, assessing(4, 0.5, "decider")), checked(0, CheckStatus.PASSED)],
  ]);
  expect(await scoresIn("mixed")).toEqual([
    "unrated, rule 0.15",
    "check, check 0, decider 1",
    "person, person 0.25, check 1",
    "decider, decider 0.5",
    "unrated",
  ]);
  const { total, sources } = await report("mixed");
  expect(total).toMatchObject({ scored: 3, competence: 0.25, coverage: 0.6, ruleSignals: 1 });
  expect(sources.map(({ source, competence }) => `${source} ${competence}`)).toEqual([
    "person 0.25",
    "check 0",
    "decider 0.5",
  ]);
  expect((await examples("mixed")).examples.map(({ stage, source }) => `${stage} ${source}`)).toEqual([
    "2 check",
    "3 person",
    "4 decider",
  ]);
});

test("an earlier release's score is a rule's unless an external decider gave it, whatever the decider's name", async () => {
  const store = await PlanStore.open(context);
  for (const [index, protocol] of ["local", "chat"].entries()) {
    const value = PlanVersion.create({ number: index + 1, plan: { decider: { name: "ours", protocol } } });
    await store.append("old", store.history("old").sequence, { $case: "published", value });
  }
  await store.close();
  await rig.append("old", [
    ...ran("old", 1),
    ...ran("old", 2, { decider: "ours", ...assessing(1, 0.9) }),
    ...ran("old", 3, { decider: "ours", version: 2, ...assessing(2, 0.8) }),
    ...ran("old", 4, { decider: "local", version: 2, fallbackCause: "timeout", ...assessing(3, 0.9) }),
    ...[rated(4, 0), ...ran("old", 5, { decider: "ours", version: 2, ...assessing(4, 0) })],
  ]);
  expect(await scoresIn("old")).toEqual([
    "unrated, rule 0.9",
    "decider, decider 0.8",
    "unrated, rule 0.9",
    "person, person 0",
    "unrated",
  ]);
  expect((await report("old")).total).toMatchObject({ scored: 2, ruleSignals: 0 });
});

async function judge(plan, sessionId, stage, winners, liveGroup = "regular") {
  for (const winner of winners) {
    const verdict = winner ? { winner } : undefined;
    const sample = Sample.create({ id: crypto.randomUUID(), plan, version: 1, sessionId, stage, liveGroup, verdict });
    const pair = Pair.create({ sampleId: sample.id, prompt: `prompt ${stage}` });
    await appendPair(context.bus, "default", { sample, pair }, await context.bus.log.lastSequence());
    await appendSample(context.bus.nats, "default", sample);
  }
}

test("a judge's verdicts are shown and can be learnt from, and add nothing to competence", async () => {
  await judge("earlier", "judged", 4, ["regular"]);
  await rig.append(
    "judged",
    [1, 2, 3, 4].flatMap((stage) => ran("judged", stage)),
  );
  await judge("judged", "judged", 1, ["primary", "tie", "primary", "regular"]);
  await judge("judged", "judged", 2, ["tie", ""]);
  await judge("judged", "judged", 3, ["primary"], "primary");
  expect(await scoresIn("judged")).toEqual(["unrated, judge 0", "unrated, judge 0.5", "unrated, judge 1", "unrated"]);
  expect(await report("judged")).toMatchObject({
    total: { scored: 0, competence: undefined, competenceInterval: undefined },
    judged: [
      { group: "primary", won: 1, tied: 0, lost: 0 },
      { group: "regular", won: 0, tied: 1, lost: 1 },
    ],
    suggestions: [{ action: "hold", scored: 0 }],
  });
  const { judgedSteps } = await examples("judged", { judged: true });
  expect(judgedSteps.map(({ prompt, winner }) => `${prompt} ${winner}`).slice(3)).toEqual([
    "prompt 1 regular",
    "prompt 2 tie",
    "prompt 3 primary",
  ]);
  expect((await examples("judged", { judged: true }, "other")).judgedSteps).toEqual([]);
});

test("a report reads only the newest verdicts, and says so unless its period has fewer", async () => {
  // The first 50 were lost, and the last 20 are from day 2.
  await execute(
    rig.databaseUrl,
    `insert into projections.samples
       (tenant, id, sequence, plan, version, day, category, session_id, stage, live_group, winner, judge, regular_first,
        primary_first, longer, body)
     select 'default', 'many-' || n, n, 'many', 1, case when n > 10030 then 2 else 1 end, '', 'many-' || n, 1, 'regular',
            case when n <= 50 then 'primary' else 'tie' end, '', '', '', '', ''
     from generate_series(1, 10050) as n`,
  );
  expect((await report("many")).judged).toMatchObject([{ tied: 10_000, lost: 0, newestVerdicts: 10_000 }]);
  const lately = ReportRequest.create({ plan: "many", sinceMs: 2 * 86_400_000 });
  const [{ tied, newestVerdicts }] = (await projections.report("default", lately, factsOf())).judged;
  expect([tied, newestVerdicts]).toEqual([20, undefined]);
});

/** A plan with a session for each list of scores. A null is an unrated stage. */
async function planWith(sessions) {
  const plan = crypto.randomUUID();
  const eventsOf = (scores) =>
    scores.flatMap((score, at) => [...ran(plan, at + 1), ...(score === null ? [] : [rated(at + 1, score)])]);
  await Promise.all(sessions.map((scores, at) => rig.append(`${plan}-${at}`, eventsOf(scores))));
  return plan;
}
const times = (count, value) => Array(count).fill(value);

test("many scores from one session are no surer than one score", async () => {
  const [apart, together] = [
    await report(await planWith(times(30, [1]))),
    await report(await planWith([times(30, 1)])),
  ];
  for (const row of [apart.total, apart.groups[0], apart.models[0], apart.days[0], apart.sources[0]]) {
    expect(row.competenceInterval.low).toBeCloseTo(0.886, 3);
  }
  expect(together.total.competenceInterval.low).toBeCloseTo(0.207, 3);
});

const good = await planWith(times(45, [0.5]));
const bad = await planWith(times(5, [0.4999]));

test.for([
  ["good scores", good, {}, { action: "step_up", threshold: 0.65, preset: "trusted", sessions: 45 }, "never tried"],
  ["good scores at hands-off", good, { threshold: 0.5 }, { action: "split" }, "never tried"],
  ["good scores with shadows", good, { shadow: {} }, { action: "hold" }, "plan proof"],
  ["good scores on autopilot", good, { autopilot: {} }, { action: "hold" }, "Autopilot"],
  ["bad scores", bad, { threshold: 0.72 }, { action: "step_down", threshold: 0.8 }, "0 of 5"],
  ["bad scores at trial", bad, { threshold: 0.9 }, { action: "change_model" }, "roll back"],
  ["bad scores on autopilot", bad, { autopilot: {} }, { action: "hold" }, "poor"],
  ["26 of 30", await planWith([...times(26, [1]), ...times(4, [0])]), {}, { action: "hold" }, "too little"],
  ["three long sessions", await planWith(times(3, times(50, 1))), {}, { action: "hold" }, "too little"],
  ["few rated stages", await planWith(times(45, [1, null])), {}, { action: "hold" }, "50% have one"],
  ["one long failure", await planWith([...times(70, [1]), times(30, 0)]), {}, { action: "hold" }, "Long sessions"],
  ["no scores", await planWith([[null]]), {}, { action: "hold", passRate: undefined }, "No regular stage"],
])("the advice after %s", async ([, plan, settings, expected, words]) => {
  const explanation = expect.stringContaining(words);
  expect((await report(plan, settings)).suggestions).toMatchObject([{ ...expected, explanation }]);
});
