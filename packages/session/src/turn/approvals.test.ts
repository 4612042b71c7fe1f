import { Verdict } from "@turnpike/contracts/approval";
import { QueueMode } from "@turnpike/contracts/inbound";
import { resultsOf, textOf, textPart } from "@turnpike/contracts/parts";
import { expect, test } from "vitest";
import { deadlineOf } from "../effects.ts";
import { Simulation } from "../simulation.fixture.ts";

const person = (id, ...roleIds) => ({ sender: { id, name: "", roleIds } });
const key = (id, keyRole) => ({ ...person(id), keyRole });
const typed = (text) => ({ $case: "say", value: { parts: [textPart(text)] } });
const answer = (approved, number = 1) => ({ $case: "approval", value: { number, approved, comment: "" } });
const only = (events, name) => events.flatMap(({ kind }) => (kind.$case === name ? [kind.value] : []));
const results = (session) =>
  session.nodes.flatMap(({ message }) => resultsOf(message.parts)).map((it) => textOf(it.parts));
const running = (session) => session.pending.map(({ type, job }) => job?.call.name ?? type);

/** A turn whose model has called `write`, which needs approval, and then `read`. */
function waiting({ by = [], channel = "slack", from = person("stranger") } = {}) {
  const session = new Simulation({ channel, ask: ["write"], agent: { approval: { by, timeoutMs: 500 } } });
  session.apply(session.inbound(typed("refund me"), from));
  session.answer("", ["write", "read"]);
  return session;
}

test("a call on the ask list holds no lease while it waits, and runs once it is approved", () => {
  const session = waiting();
  expect([session.pending, session.state.lease, deadlineOf(session.state)]).toEqual([[], undefined, 501]);
  session.apply(session.inbound(answer(true), key("ops", "admin")));
  expect(session.pending.map(({ job }) => job.call)).toEqual([only(session.log, "approvalRequested")[0].call]);
});

test.each([
  ["the stranger who asked", {}, typed("/approve 1"), person("stranger"), false],
  ["a button pressed by that stranger", {}, answer(true), person("stranger"), false],
  ["a listed person", { by: ["slack:boss"] }, typed("/APPROVE #1"), person("boss"), true],
  ["a listed role", { by: ["slack:role:R"] }, answer(true), person("x", "R"), true],
  ["the same id on another platform", { by: ["telegram:boss"] }, answer(true), person("boss"), false],
  ["a key that is named like a listed person", { by: ["slack:boss"] }, answer(true), key("boss", "user"), false],
  ["a person who is named like a listed key", { by: ["key:ops"] }, answer(true), person("ops"), false],
  ["a listed key", { by: ["key:ops"] }, answer(true), key("ops", "user"), true],
  [
    "text relayed by an admin key",
    { channel: "api", from: key("app", "admin") },
    typed("/approve 1"),
    key("app", "admin"),
    false,
  ],
  ["the requester, when allowed", { by: ["requester"] }, typed("/approve 1"), person("stranger"), true],
  ["another member of that chat", { by: ["requester"] }, typed("/approve 1"), person("other"), false],
  [
    "a requesting key",
    { by: ["requester"], channel: "api", from: key("me", "user") },
    typed("/approve 1"),
    key("me", "user"),
    true,
  ],
])("entitlement: %s", (_, setting, action, from, entitled) => {
  const session = waiting(setting);
  const [ended] = only(session.apply(session.inbound(action, from)), "messageEnded");
  expect([ended.failure?.code, running(session)]).toEqual(entitled ? [undefined, ["write"]] : ["not_entitled", []]);
});

test("a denial tells the model why, and the step goes on", () => {
  const session = waiting({ by: ["slack:boss"] });
  session.apply(session.inbound(typed("/deny 1 Too much."), person("boss")));
  expect([results(session), running(session)]).toEqual([["Refused: a person denied this call. Too much."], ["read"]]);
});

test("an answer after the deadline is too late, even before the timer fires", () => {
  const session = waiting();
  session.nowMs = 501;
  const events = session.apply(session.inbound(answer(true), key("ops", "admin")));
  expect(only(events, "messageEnded")[0].failure.code).toBe("approval_ended");
  expect([results(session), running(session)]).toEqual([["Refused: nobody approved this call in time."], ["read"]]);
});

test("an answer to a call that steering has replaced does not approve its successor", () => {
  const session = waiting({ by: ["slack:boss"] });
  session.say("make it 1000", QueueMode.STEER);
  session.answer("", ["write"]);
  const replies = ["/approve 1", "/approve"].map(
    (text) => only(session.apply(session.inbound(typed(text), person("boss"))), "messageEnded")[0].failure,
  );
  expect(replies).toMatchObject([{ code: "approval_ended" }, { message: "Send /approve 2 for write." }]);
  expect(only(session.log, "approvalEnded").map(({ verdict }) => verdict)).toEqual([Verdict.WITHDRAWN]);
  expect(session.pending).toEqual([]);
});
