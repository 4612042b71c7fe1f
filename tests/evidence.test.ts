import { AdminServiceDefinition } from "@turnpike/contracts/admin_service";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { Pair, Sample } from "@turnpike/contracts/shadow";
import { appendPair, appendSample } from "@turnpike/event-store";
import { startFakeDecider } from "@turnpike/testkit/fake-decider";
import { afterAll, expect, test } from "vitest";
import { allRows, dropDatabase } from "../services/projector/src/database.fixture.ts";
import { KEYS, Stack } from "./src/stack.ts";

const judge = await startFakeDecider();
const stack = await Stack.start({
  fake: { script: () => ({ text: "Done.", usage: { input: 1000, output: 500 } }) },
  config: {
    deciders: { judge: { ...judge.entry("system-one"), timeoutMs: 50_000 } },
    plans: { auto: { mode: "difficulty", regular: ["fake/small"], primary: ["fake/large"], decider: "judge" } },
    agents: { main: { plan: "auto" }, plain: { model: "fake/large" } },
  },
});
afterAll(() => Promise.all([stack.stop(), judge.close()]));

const evidence = stack.client(EvidenceServiceDefinition);
const OPINIONS = {
  easy: { pSimple: 0.95 },
  wrong: { pSimple: 0.95, score: 0 },
  thanks: { pSimple: 0.9, score: 1 },
  harder: { pSimple: 0.7, score: 1 },
};
judge.script = ({ body }) => OPINIONS[body.state.latest_user[0].text];
let sessionId = "";
for (const text of Object.keys(OPINIONS)) ({ sessionId } = await stack.say(text, { session: "task" }));

/** What the command prints, without the times. */
async function printed(...args) {
  const { code, stdout, stderr } = await stack.cli(args);
  expect(code, stderr).toBe(0);
  return stdout.replace(/\d+ ms/g, "N ms").replace(/ {2,}/g, "  ");
}

test("the timeline shows the cheap model fall short, primary take over, and work return", async () => {
  expect(await printed("evidence", sessionId)).toMatchInlineSnapshot(`
    "Session task of main

    Stage 1, turn 1, completed
      selected  regular (simple_task), P(simple) 0.95 against 0.8, plan auto v1, decider judge
      executed  step 1: fake/small ok, 1000 in, 500 out, cost $0.0003, N ms
      assessed  0.00 from a decider at stage 2, relevance 1.00

    Stage 2, turn 2, completed
      selected  primary (low_competence), P(simple) 0.95 against 0.8, plan auto v1, decider judge
      protection applied: stage 1 scored 0.00 from a decider, under the floor of 0.5
      executed  step 2: fake/large ok, 1000 in, 500 out, cost $0.0105, N ms
      assessed  1.00 from a decider at stage 3, relevance 1.00

    Stage 3, turn 3, completed
      selected  regular (simple_task), P(simple) 0.9 against 0.8, plan auto v1, decider judge
      executed  step 3: fake/small ok, 1000 in, 500 out, cost $0.0003, N ms
      assessed  1.00 from a decider at stage 4, relevance 1.00

    Stage 4, turn 4, completed
      selected  primary (complex_task), P(simple) 0.7 against 0.8, plan auto v1, decider judge
      executed  step 4: fake/large ok, 1000 in, 500 out, cost $0.0105, N ms
      assessed  unrated

    Total: 4000 in, 2000 out, cost $0.0216
    "
  `);
});

test("the report and the replay count the same stages", async () => {
  expect(await printed("plan", "report", "auto")).toMatchInlineSnapshot(`
    "Plan auto: 4 stages

    Competence  0.67 (0.09 to 0.97), 3 scored, coverage 75%
    From a decider  0.67 (0.09 to 0.97), 3 scored
    Rule signals  0, not counted as scores
    Protections  1 applied, 0 released
    Relays  0
    Failed stages  0
    Decisions  mean N ms, 0 fell back to local
    First token  p50 N ms, p95 N ms
    Model time  p50 N ms, p95 N ms
    Recorded  4000 in, 2000 out, cost $0.0216
    Saved  $0.0204 (48.6%): $0.0216 spent against $0.042 on primary alone

    GROUP  STAGES  SHARE  COMPETENCE  COVERAGE  PROTECTED  RELAYS  FIRST TOKEN  COST  ALL-PRIMARY
    primary  2  50%  1.00 (0.21 to 1.00)  50%  1  0  N ms  $0.021  $0.021
    regular  2  50%  0.50 (0.05 to 0.95)  100%  0  0  N ms  $0.0006  $0.021

    MODEL  STAGES  SHARE  COMPETENCE  COVERAGE  PROTECTED  RELAYS  FIRST TOKEN  COST  ALL-PRIMARY
    primary fake/large  2  50%  1.00 (0.21 to 1.00)  50%  1  0  N ms  $0.021  $0.021
    regular fake/small  2  50%  0.50 (0.05 to 0.95)  100%  0  0  N ms  $0.0006  $0.021

    SELECTED  REASON  STAGES
    primary  complex_task  1
    primary  low_competence  1
    regular  simple_task  2

    Trust: 1 of 2 scored regular stages reached the floor. Over 1 session, the pass rate is 50% (0% to 100%). That is too little to advise on: more trust needs the whole interval above 85%, and less needs it under 70%.
    "
  `);
  expect(await printed("plan", "replay", "auto", "--threshold", "trusted")).toMatchInlineSnapshot(`
    "Plan auto at threshold 0.65: 4 stages replayed

      REGULAR  PRIMARY  REGULAR SHARE  ESTIMATED COST
    Recorded  2  2  50%  $0.0216
    Replayed  3  1  75%  $0.0114
    All primary  0  4  0%  $0.042

    Low-score protection or the prompt cache keeps 1 stage on primary.

    A replay recounts. It does not say how well the other group would have done.
    "
  `);
  const json = await printed("plan", "replay", "auto", "--threshold", "0", "--days", "2", "--json");
  expect(JSON.parse(json)).toMatchObject({ threshold: 0, replayed: { regular: 3, primary: 1 } });
});

test("scored stages become examples, and a person's rating outranks the decider's", async () => {
  await stack.sessions.giveFeedback({ sessionId, feedback: { stage: 3, score: 0.25 } });
  expect((await evidence.listExamples({ plan: "auto" })).examples).toMatchObject([
    { prompt: "easy", group: "regular", score: 0, ok: false },
    { prompt: "wrong", group: "primary", score: 1, ok: true },
    { prompt: "thanks", group: "regular", score: 0.25, fromFeedback: true },
  ]);
});

test("shadows' verdicts are printed apart from competence, and train a decider", async () => {
  const bus = await stack.bus();
  for (let at = 0; at < 20; at++) {
    const [prompt, winner] = at % 2 ? [`Prove lemma ${at}`, "primary"] : [`Spell number ${at}`, "tie"];
    const where = { plan: "auto", version: 1, sessionId: `judged-${at}`, stage: 1, liveGroup: "regular" };
    const sample = Sample.create({ ...where, id: `${at}`, verdict: { winner } });
    const pair = Pair.create({ sampleId: sample.id, prompt });
    await appendPair(bus, "default", { sample, pair }, await bus.log.lastSequence());
    await appendSample(bus.nats, "default", sample);
  }
  const report = await printed("plan", "report", "auto");
  expect(report).toContain("3 scored, coverage 75%");
  expect(report).toContain(
    "regular  0 won, 10 tied and 10 lost against their shadows. The share lost is 50% (29.9% to 70.1%).",
  );
  const trained = await stack.cli(["decider", "train", "--plan", "auto", "--out", "judged.json", "--json"]);
  expect(trained.stderr).toContain("3 scored and 20 judged stages");
  expect(JSON.parse(trained.stdout)).toMatchObject({ examples: 23 });
});

test("another tenant sees none of it, and only an operator rebuilds", async () => {
  const other = stack.client(EvidenceServiceDefinition, KEYS.other.secret);
  await expect(other.getTimeline({ sessionId })).rejects.toMatchObject({ code: "unknown_session" });
  expect((await other.getReport({ plan: "auto" })).total.stages).toBe(0);
  const rebuild = ({ secret }) => Array.fromAsync(stack.client(AdminServiceDefinition, secret).rebuildProjections({}));
  await expect(rebuild(KEYS.other)).rejects.toMatchObject({ code: "not_operator" });
  await expect(rebuild(KEYS.viewer)).rejects.toMatchObject({ code: "role_too_low" });
});

test("a wrong plan, version or threshold is named", async () => {
  await expect(evidence.getReport({ plan: "atuo" })).rejects.toThrow('"auto"');
  await expect(evidence.getReport({ plan: "auto", version: 7 })).rejects.toThrow("no version 7");
  await expect(evidence.replay({ plan: "auto" })).rejects.toMatchObject({ code: "bad_threshold" });
});

test("turns go on while Postgres is down, and are there when it is back", async () => {
  await stack.postgres.halt();
  const outcome = await stack.say("hello", { agent: "plain" });
  expect(outcome.text).toBe("Done.");
  expect(await stack.cli(["session", "list"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Postgres is unavailable"),
  });
  await stack.postgres.resume();
  const stages = async () => (await evidence.getTimeline({ sessionId: outcome.sessionId })).stages;
  await expect.poll(stages, { timeout: 50_000 }).toHaveLength(1);
});

test("dropping the database and rebuilding gives identical rows, report and replay", async () => {
  const everything = async () => [
    await evidence.getReport({ plan: "auto" }),
    await evidence.replay({ plan: "auto", trust: { $case: "threshold", value: 0.5 } }),
    await allRows(stack.databaseUrl),
  ];
  const before = await everything();
  await dropDatabase(stack.databaseUrl);
  expect(await printed("projections", "rebuild")).toMatch(/^Rebuilt the projections, up to commit \d+\.\n$/);
  expect(await everything()).toStrictEqual(before);
});
