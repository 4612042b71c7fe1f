import { checkAnswer } from "@turnpike/answer-schema";
import type { Attempt } from "@turnpike/contracts/attempt";
import { CheckStatus } from "@turnpike/contracts/check";
import { describeError } from "@turnpike/contracts/error";
import type { EvalAnswer } from "@turnpike/contracts/eval";
import type { Part } from "@turnpike/contracts/message";
import { callsOf, textOf } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import { type Step, unmetExpectation } from "@turnpike/evals";
import { postJson } from "@turnpike/http/post";
import { checkCall, MAX_REASON_CHARS, parseVerdict, shorten } from "@turnpike/session";
import { awaitingCheck, resultOfCall, subjectOf } from "@turnpike/session/replay";
import { callPatiently, type Replay } from "./evaluator.ts";
import type { Variant } from "./variants.ts";

type Verdict = Pick<EvalAnswer, "passed" | "reason">;

const PASSED: Verdict = { passed: true, reason: "" };

/** What one step's answers are held to. */
export interface Standard {
  readonly step: Step;
  readonly state: SessionState;
  /** The variant whose own check is used. */
  readonly checker: Variant;
  /** Collects the attempts of a check's model. */
  readonly attempts: Attempt[];
}

/** Holds an answer to its step's expectations. A final answer must also match its turn's schema and pass the check. */
export async function withVerdict(replay: Replay, standard: Standard, answer: EvalAnswer): Promise<EvalAnswer> {
  if (answer.failure) return answer;
  const { passed, reason } = await verdictOn(replay, standard, answer.parts);
  return { ...answer, passed, reason: passed ? "" : shorten(reason, MAX_REASON_CHARS) };
}

async function verdictOn(replay: Replay, standard: Standard, parts: Part[]): Promise<Verdict> {
  const { run, address, signal } = replay;
  const { step, state, checker } = standard;
  const unmet = unmetExpectation(step, parts, run.grading?.ignoresArguments ?? false);
  if (unmet) return { passed: false, reason: unmet };
  if (callsOf(parts).length > 0) return PASSED;
  try {
    const schema = state.turn?.options?.schema;
    const checked = schema && (await checkAnswer({ ...address, key: run.startedBy }, schema, textOf(parts)));
    if (checked && "problem" in checked) return { passed: false, reason: `It breaks the schema: ${checked.problem}` };
    const waiting = awaitingCheck(state, parts);
    if (checker.check?.model) return await askModel(replay, standard, waiting);
    return checker.check?.url ? await askService(replay, checker, waiting) : PASSED;
  } catch (error) {
    signal.throwIfAborted();
    return { passed: undefined, reason: `The check gave no verdict: ${describeError(error)}` };
  }
}

async function askModel(replay: Replay, { checker, attempts }: Standard, state: SessionState): Promise<Verdict> {
  const { check: { model = "", rubric = "" } = {}, checkTimeoutMs: timeoutMs, policy } = checker;
  const checks = () => [{ owner: "agent", kind: "model", timeoutMs, grader: { model, rubric } } as const];
  const call = checkCall(state, { ...policy, checks });
  if ("code" in call) throw new Error(call.message);
  const { address, origin } = replay;
  const { status, reason } = resultOfCall(await callPatiently(replay, { ...call, address, origin }, attempts));
  return { passed: status === CheckStatus.UNCHECKED ? undefined : status === CheckStatus.PASSED, reason };
}

async function askService(replay: Replay, checker: Variant, state: SessionState): Promise<Verdict> {
  const { connections, address, signal } = replay;
  const service = { ...checker.check, url: checker.check?.url ?? "" };
  const input = JSON.stringify({ ...address, agent: checker.pinned.agent, ...subjectOf(state) });
  const timed = AbortSignal.any([signal, AbortSignal.timeout(checker.checkTimeoutMs)]);
  const verdict = parseVerdict(await postJson(connections, service, input, timed));
  if (!verdict) throw new Error('its URL must reply with JSON such as {"pass": false, "reason": "…"}.');
  return { passed: verdict.pass, reason: verdict.reason };
}
