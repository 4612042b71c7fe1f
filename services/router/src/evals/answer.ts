import type { Attempt, Failure } from "@turnpike/contracts/attempt";
import { modelName } from "@turnpike/contracts/candidates";
import { EvalAnswer } from "@turnpike/contracts/eval";
import type { SessionState } from "@turnpike/contracts/state";
import { loadMedia } from "@turnpike/event-store";
import { conversationForDecider, MAX_REASON_CHARS, type PlannedModelCall, shorten } from "@turnpike/session";
import { nextCall } from "@turnpike/session/replay";
import { visibleParts } from "@turnpike/shadows/job";
import { costOf } from "../cost.ts";
import { callPatiently, type Replay } from "./evaluator.ts";
import type { Variant } from "./variants.ts";

export interface Answered {
  /** Not graded or shortened yet. */
  readonly answer: EvalAnswer;
  /** What was sent, before any hook. Absent if no request could be built. */
  readonly request?: PlannedModelCall["request"];
  readonly servedModel?: string | undefined;
}

/** Has one variant make the model call that follows a state. The tools that its answer calls are not run. */
export async function answerStep(replay: Replay, { pinned, policy }: Variant, state: SessionState): Promise<Answered> {
  const { context, plans, address, recording, signal } = replay;
  const { agent, own, plan, planVersion: version } = pinned;
  const origin = { ...replay.origin, agent, ownAgent: own || undefined, plan, version };
  const conversation = conversationForDecider(state, plans.readsHistory(plan));
  const decision = await plans.decide({ ...address, origin, plan, version, ...conversation }, signal);
  const attempts: Attempt[] = [...decision.judgeAttempts];
  const failed = ({ code, message }: Failure) =>
    EvalAnswer.create({ failure: { code, message: shorten(message, MAX_REASON_CHARS) }, costUsd: costOf(attempts) });

  const planned = nextCall(state, policy, decision);
  if ("code" in planned) return { answer: failed(planned) };
  // A case that was copied from a session refers to that session's files.
  const fetchBlob = (name: string) => context.bus.blobs.get({ ...address, sessionId: recording.sessionId }, name);
  const request = { ...planned.request, messages: [...(await loadMedia(planned.request.messages, fetchBlob))] };
  const call = { address, origin: { ...origin, category: decision.category }, candidates: planned.candidates, request };
  const result = await callPatiently(replay, call, attempts);
  if (!result.ok) return { answer: failed(result.failure), request };
  const answer = EvalAnswer.create({
    parts: visibleParts(result.message),
    model: modelName(result.candidate),
    costUsd: costOf(attempts),
    durationMs: result.attempts.reduce((sum, { durationMs }) => sum + durationMs, decision.durationMs),
  });
  return { answer, request, servedModel: result.servedModel };
}
