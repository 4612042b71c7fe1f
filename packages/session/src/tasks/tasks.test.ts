import { Verdict } from "@turnpike/contracts/approval";
import { QueueMode } from "@turnpike/contracts/inbound";
import { textResult } from "@turnpike/contracts/parts";
import { Task, TaskState } from "@turnpike/contracts/task";
import { expect, test } from "vitest";
import { deadlineOf } from "../effects.ts";
import { Simulation } from "../simulation.fixture.ts";
import { taskTools } from "./tools.ts";

const only = (events, name) => events.flatMap(({ kind }) => (kind.$case === name ? [kind.value] : []));
const lastMessage = (session) => JSON.stringify(session.call.request.messages.at(-1));

function parent(setting) {
  const session = new Simulation(setting);
  session.policy.tools.push(...taskTools([{ name: "w", description: "" }]));
  session.say("go");
  const report = (id, result = "done", parentNodeId = "") => {
    const value = Task.create({ id, turn: 1, state: TaskState.SUCCEEDED, result, parentNodeId });
    return session.apply(session.inbound({ $case: "report", value }, { id: `${id}.1` }));
  };
  const check = (given) => {
    const result = session.result(session.call, "", ["task_check"]);
    result.message.parts[0].kind.value.arguments = JSON.stringify(given);
    return session.finishStep(result);
  };
  return { session, report, check };
}

test("reports pass a full queue, leave the running turn alone, and share the next", () => {
  const { session, report } = parent({ agent: { queue: { maxMessages: 1 } } });
  for (const id of ["a", "b", "b", "c"]) report(id);
  session.answer("first");
  expect(session.state.turn).toMatchObject({ number: 2, messageIds: ["a.1", "b.1", "c.1"] });
});

test.each([
  ["nothing", true, () => {}],
  ["an edit of a later message", true, (session) => session.apply(session.checkout("n4"))],
  ["a summary", true, (session) => [session.say("/compact"), session.summarise("so far")]],
  ["a way there and back", true, (session) => ["n2", "n8"].map((id) => session.apply(session.checkout(id)))],
  [
    "an edit of its own message",
    false,
    (session) => [session.apply(session.checkout("n2", true, "no")), session.answer("ok")],
  ],
  ["a reset", false, (session) => session.say("/new")],
  ["a reset and a turn", false, (session) => [session.say("/new"), session.say("hi"), session.answer("ok")]],
])("after %s, a report starts a turn: %s", (_, starts, happen) => {
  const { session, report } = parent();
  session.answer("first");
  for (const text of ["delegate", "third", "fourth"]) {
    session.say(text);
    session.answer("ok");
  }
  happen(session);
  const events = report("a", "done", "n4");
  expect([only(events, "messageAdmitted").length, only(events, "turnStarted").length]).toEqual([1, starts ? 1 : 0]);
});

test("a check takes a report that is queued, so it starts no turn", () => {
  const { session, report, check } = parent();
  report("a", "forty-two");
  check({ task: "a", wait_seconds: 9 });
  expect(lastMessage(session)).toContain("forty-two");
  session.answer("ok");
  expect(session.state.turn).toBeUndefined();
});

test.each([
  ["its time is up", (session) => session.apply({ type: "Wake", dueMs: 9001 })],
  ["the user steers", (session) => session.say("never mind", QueueMode.STEER)],
])("a wait for a task holds no lease, and ends when %s", (_, happen) => {
  const { session, check } = parent();
  check({ task: "a", wait_seconds: 9 });
  expect([session.state.lease, deadlineOf(session.state)]).toEqual([undefined, 9001]);
  happen(session);
  expect(JSON.stringify(session.call.request.messages)).toContain("No result yet.");
});

test("a long result is shortened, so that it cannot fail its parent's turn", () => {
  const { session, report } = parent();
  session.answer("first");
  report("a", "x".repeat(1_000_000));
  expect(lastMessage(session).length).toBeLessThan(17_000);
});

test("what an external agent sends after its turn was cancelled does not touch the next", () => {
  const session = new Simulation();
  const assign = (turn) => {
    const task = Task.create({ turn, outside: true, parentId: "p", state: TaskState.RUNNING, deadlineMs: 1e6 });
    session.apply(session.inbound({ $case: "assignment", value: { task, text: `do ${turn}` } }));
  };
  const news = (turn, $case, value) =>
    session.apply({ type: "RecordExternalNews", news: { turn, kind: { $case, value } } });
  assign(1);
  news(1, "sessionId", "theirs");
  news(1, "permission", { id: "x" });
  const stopped = session.apply(session.inbound({ $case: "stop", value: { graceful: true } }));
  expect(only(stopped, "approvalEnded")).toMatchObject([{ verdict: Verdict.WITHDRAWN }]);
  expect(session.pending).toMatchObject([{ type: "Report", task: { state: TaskState.CANCELLED } }]);

  assign(2);
  expect(news(1, "permission", { id: "y" })).toEqual([]);
  expect(
    session.apply({ type: "RecordToolOutcome", outcome: { epoch: 1, result: textResult("", "late", false) } }),
  ).toEqual([]);
  expect(session.pending).toMatchObject([{ job: { epoch: 2, outside: { text: "do 2", sessionId: "theirs" } } }]);
});
