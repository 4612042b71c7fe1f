import { hash } from "node:crypto";
import type { Attempt, Candidate, Failure, Usage } from "@turnpike/contracts/attempt";
import { modelName } from "@turnpike/contracts/candidates";
import type { Stage } from "@turnpike/contracts/decision";
import type { StepStarted } from "@turnpike/contracts/event";
import { type Message, type Part, Role, type ToolDefinition } from "@turnpike/contracts/message";
import { callsOf, textOf, textPart, textResult } from "@turnpike/contracts/parts";
import type { SessionState, Turn } from "@turnpike/contracts/state";
import { checksOf, submitAnswer } from "../checks/run.ts";
import { assemble, messagesOf } from "../context/prompt.ts";
import { summariseOrTrim } from "../context/summaries.ts";
import { inputTokenLimit, loadOf } from "../context/token-limit.ts";
import type { Policy, PromptPolicy } from "../policy.ts";
import type { Recorder } from "../recorder.ts";
import { failoverOrder } from "../stage.ts";
import { hasBatchedTools } from "./caller-tools.ts";
import { failTurn } from "./finalize.ts";
import { NO_ANSWER, STILL_LOOPING } from "./no-answer.ts";
import { isCappedByCaller, type RequestOptions, requestOptions } from "./options.ts";
import { addResult } from "./results.ts";
import { correctionOf, mayBeAboutSchema, rejectMismatch } from "./schema.ts";

/** A model call to make, in the form that the providers package takes. */
export interface PlannedModelCall {
  readonly candidates: readonly Candidate[];
  readonly request: { messages: Message[]; tools: readonly ToolDefinition[]; inputTokens: number } & RequestOptions;
}

export type ModelResult = { readonly attempts: Attempt[] } & (ModelAnswer | { readonly ok: false; failure: Failure });

interface ModelAnswer {
  readonly ok: true;
  readonly message: Message;
  readonly usage: Usage;
  readonly candidate: Candidate;
  readonly finish: string;
  /** Why it does not match the turn's schema, if it is a final answer and does not. */
  readonly mismatch?: string;
}

const MAX_OVERFLOWS = 6;
/** Every result is matched against the step's open calls, so their number must have a bound. An import has the same. */
const MAX_CALLS_PER_STEP = 1000;
const CLOSING_WORDS: Record<string, string> = {
  stop: "You have been asked to stop. Use no more tools. Say briefly what is done and what is left.",
  loop: "You are looping: the same calls keep failing. Use no more tools. Say what you tried and what is in the way.",
  step_limit: "You have reached the limit of steps for this turn. Use no more tools. Give the best answer you can now.",
};
const CUT_CALL = "Not run: your output limit cut this call short. Do the work in smaller pieces.";

/**
 * The largest and smallest token limits of the candidates. A request is trimmed to fit the largest, and a smaller
 * candidate is skipped if the request does not fit it.
 */
export function tokenLimitsOf(
  candidates: readonly Candidate[],
  policy: Policy,
): { tokenLimit: number; smallest: number } {
  const tokenLimits = candidates.map((candidate) => inputTokenLimit(policy.limits(candidate)));
  return { tokenLimit: Math.max(0, ...tokenLimits), smallest: Math.min(...tokenLimits) };
}

/** Phase 2: starts the model call once its request fits. */
export function startStep(recorder: Recorder, turn: Turn, stage: Stage): void {
  const { state, policy } = recorder;
  const { tokenLimit, smallest } = tokenLimitsOf(failoverOrder(stage), policy);
  const load = loadOf(state, policy, tokenLimit, { smallest, finalMessage: finalMessageOf(turn, turn.closing) });
  const { likely, bytes } = load.weights;

  if (load.fixedTokens > tokenLimit) {
    const need = `This turn needs about ${Math.ceil(load.fixedTokens)} tokens without any earlier turn`;
    failTurn(recorder, tooLarge(`${need}, but the model accepts ${tokenLimit}`));
  } else if (load.pressure > 1) summariseOrTrim(recorder, load, tokenLimit);
  else if (turn.overflows >= MAX_OVERFLOWS || (turn.overflows > 0 && bytes >= turn.refusedBytes)) {
    failTurn(
      recorder,
      tooLarge("The provider refused this turn as too large, and compaction cannot shrink it further"),
    );
  } else {
    recorder.record("stepStarted", {
      epoch: state.lastEpoch + 1,
      promptBytes: bytes,
      promptTokens: likely,
      resultLimit: load.resultLimit,
      closing: turn.closing,
      ...(turn.options?.schema && { structured: true }),
      ...(checksOf(state, policy).length > 0 && { checked: true }),
    });
  }
}

export function tooLarge(cause: string): Failure {
  return {
    code: "context_too_large",
    message: `${cause}. Shorten the message or choose a model with a larger window.`,
  };
}

/** Builds the model call for a running step. */
export function stepCall(state: SessionState, policy: PromptPolicy, step: StepStarted): PlannedModelCall {
  const { turn, stage } = state;
  const finalMessage = finalMessageOf(turn, step.closing);
  const prompt = assemble(state, policy, { resultLimit: step.resultLimit, from: state.hidden, finalMessage });
  return {
    candidates: stage ? failoverOrder(stage) : [],
    request: {
      messages: messagesOf(prompt),
      tools: prompt.tools,
      inputTokens: step.promptTokens,
      ...requestOptions(turn, prompt.tools),
      ...(finalMessage !== undefined && { toolChoice: "none" }),
    },
  };
}

/** The message that makes a step the turn's last. It is not stored. */
function finalMessageOf(turn: Turn | undefined, closing: string): string | undefined {
  return correctionOf(turn) ?? CLOSING_WORDS[closing];
}

/**
 * Whether an answer to the running step ends its turn. Any tool calls in it are then dropped: a model may write one
 * even when it is told not to, and a call that the caller's own output limit cut short would only be cut again.
 */
export function isFinalAnswer(turn: Turn, policy: Policy, { message, finish, candidate }: ModelAnswer): boolean {
  if (turn.step?.closing || turn.rejection !== undefined || turn.options?.toolChoice === "none") return true;
  return callsOf(message.parts).length === 0 || (finish === "length" && isCappedByCaller(turn, policy, candidate));
}

/** `turn` is as it was while the step ran. */
export function finishStep(recorder: Recorder, turn: Turn, step: StepStarted, result: ModelResult): void {
  if (!result.ok) {
    if (result.failure.code === "overflow") recorder.record("contextOverflowed", { promptBytes: step.promptBytes });
    else if (mayBeAboutSchema(turn, result.failure)) recorder.record("schemaRefused", {});
    else if (mayEndUnanswered(turn, step, result.failure)) {
      const last = result.attempts.findLast(({ outcome }) => outcome === "empty_answer");
      const details = last?.candidate ? { model: modelName(last.candidate), usage: last.usage } : {};
      submitAnswer(recorder, [standInFor(step)], details, step.checked === true);
    } else failTurn(recorder, result.failure);
    return;
  }
  const details = { model: modelName(result.candidate), usage: result.usage, truncated: result.finish === "length" };
  if (result.mismatch !== undefined) rejectMismatch(recorder, turn, result.mismatch, result.usage);
  else if (isFinalAnswer(turn, recorder.policy, result)) {
    const parts = result.message.parts.filter(({ kind }) => kind?.$case !== "toolCall");
    if (textOf(parts) === "") parts.push(standInFor(step));
    const declined = result.finish === "refusal" && { declined: true };
    // A check that was added while the step ran comes too late, because its text has been streamed.
    submitAnswer(recorder, parts, { ...details, ...declined }, step.checked === true);
  } else if (callsOf(result.message.parts).length > MAX_CALLS_PER_STEP) {
    const message = `The model made more than ${MAX_CALLS_PER_STEP} tool calls in one step, so none was run.`;
    failTurn(recorder, { code: "too_many_calls", message });
  } else {
    const parts = withDistinctCallIds(recorder, turn, result.message.parts, step.epoch);
    recorder.addNode(Role.ASSISTANT, parts, details);
    const cutCall = details.truncated && callsOf(parts).at(-1);
    if (cutCall) addResult(recorder, textResult(cutCall.id, CUT_CALL, true));
  }
}

const standInFor = ({ closing }: StepStarted) => textPart(closing === "loop" ? STILL_LOOPING : NO_ANSWER);

/**
 * Whether a turn completes although no candidate said anything. Its earlier steps may have done the whole job, and a
 * caller who is told that it failed would have their tools run again.
 */
function mayEndUnanswered(turn: Turn, step: StepStarted, { code }: Failure): boolean {
  return code === "empty_answer" && !turn.options?.schema && (turn.steps > 0 || Boolean(step.closing));
}

/**
 * Gives every tool call an id that is unique in its step. Results are matched to calls by id, and some providers omit
 * or repeat ids. A batched result names neither its step nor always its session, so there the id is unique everywhere.
 */
function withDistinctCallIds({ state, context }: Recorder, turn: Turn, parts: Part[], epoch: number): Part[] {
  const seen = new Set([""]);
  const idOf = (given: string, index: number) => {
    if (!hasBatchedTools(turn)) return seen.has(given) ? `call_${epoch}_${index}` : given;
    const origin = JSON.stringify([state.info, context.head, context.nowMs, epoch, index, given]);
    return `call_${hash("sha256", origin, "hex").slice(0, 24)}`;
  };
  return parts.map((part, index): Part => {
    if (part.kind?.$case !== "toolCall") return part;
    const id = idOf(part.kind.value.id, index);
    seen.add(id);
    return { ...part, kind: { $case: "toolCall", value: { ...part.kind.value, id } } };
  });
}
