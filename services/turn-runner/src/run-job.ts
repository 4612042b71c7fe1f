import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { withoutRecall } from "@turnpike/contracts/recall";
import type { RequestRecord } from "@turnpike/contracts/request_record";
import type { SessionState } from "@turnpike/contracts/state";
import { loadMedia } from "@turnpike/event-store";
import type { ModelCall } from "@turnpike/inference";
import { type Address, retryDuringOutage } from "@turnpike/nats";
import { faultPoint } from "@turnpike/service-kit";
import {
  conversationForDecider,
  type Input,
  type Job,
  labelsOf,
  type ModelResult,
  originOf,
  planOf,
  sideCall,
  stepCall,
  withoutTimestamps,
} from "@turnpike/session";
import { callGrader, checkAgainstSchema } from "./answer-check.ts";
import { LiveText } from "./live-text.ts";
import { policyForPrompt } from "./recall.ts";
import type { Runner } from "./runner.ts";

export type JobOutcome = Input & {
  /** Present if the job is a sampled step. It takes the sequence of the commit that records the step. */
  readonly onStored?: ((sequence: number) => void) | undefined;
};

/**
 * Runs one job for the holder of the lease. Its outcome, success or failure, is returned as an input to the session.
 */
export async function runJob(
  runner: Runner,
  address: Address,
  state: SessionState,
  job: Job,
  signal: AbortSignal,
): Promise<JobOutcome> {
  const { plans, hooks, logger } = runner;
  const agent = state.info?.agent ?? "";
  const failureOf = (error: unknown) => {
    if (error instanceof TurnpikeError) return { code: error.code, message: error.message };
    if (!signal.aborted) logger.error({ err: error, ...address }, "a job failed");
    return { code: "internal", message: describeError(error) };
  };

  if (job.type === "Decide") {
    const decide = async () => {
      const { plan, version } = planOf(state, await policyForJob(runner, address, state, signal));
      const conversation = conversationForDecider(state, plans.readsHistory(plan));
      const request = { ...address, origin: originOf(state, "decider"), plan, version, ...conversation };
      return plans.decide(request, signal);
    };
    return { type: "RecordDecision", id: job.id, outcome: await decide().catch(failureOf) };
  }

  if (job.type === "AskHooks") {
    // If the policy cannot be read, the hooks are asked as for a call that needs approval.
    const policy = await policyForJob(runner, address, state, signal).catch(() => undefined);
    const needsApproval = policy?.needsApproval(job.call.name) ?? true;
    const outcome = await hooks.beforeTool(
      { ...address, agent, ownAgent: state.info?.ownAgent, labels: labelsOf(state) },
      job.call,
      needsApproval,
      signal,
    );
    return { type: "RecordHooks", id: job.id, outcome };
  }

  const calling =
    job.type === "CheckAnswer"
      ? callGrader(runner, address, state, signal).then((result) => ({ result }))
      : callModel(runner, address, state, job, signal);
  const { result, request, onStored }: ModelOutcome = await calling.catch((error: unknown) => ({
    result: { ok: false, attempts: [], failure: failureOf(error) },
  }));
  faultPoint("turn-runner.after-model");
  const { epoch } = job.type === "CheckAnswer" ? job : job.type === "CallModel" ? job.step : job.question;
  return { type: "RecordModelResult", epoch, result, request, onStored };
}

/** The commit that asked for a job had its policy, so this nearly always finds it without I/O. */
function policyForJob({ policies }: Runner, { tenant }: Address, state: SessionState, signal: AbortSignal) {
  return retryDuringOutage(async () => policies.get(tenant, state), signal);
}

type ModelOutcome = { readonly result: ModelResult; readonly request?: RequestRecord | undefined } & Pick<
  JobOutcome,
  "onStored"
>;

/** Makes the call of a step, whose text is streamed to the session's watchers, or of a side question. */
async function callModel(
  runner: Runner,
  address: Address,
  state: SessionState,
  job: Job & { type: "CallModel" | "AnswerSideQuestion" },
  signal: AbortSignal,
): Promise<ModelOutcome> {
  const { bus, inference, plans, sampler } = runner;
  const policy = await policyForPrompt(runner, address, state);
  const isStep = job.type === "CallModel";
  const call = isStep ? stepCall(state, policy, job.step) : sideCall(state, policy, job.question);
  if ("code" in call) return { result: { ok: false, attempts: [], failure: call } };
  const { candidates, request } = call;
  const live =
    isStep && !job.step.structured && !job.step.checked ? new LiveText(bus, address, job.step.epoch) : undefined;
  const fetchBlob = (name: string) => retryDuringOutage(() => bus.blobs.get(address, name), signal);
  const recording = isStep ? runner.requests.begin(state, policy) : undefined;
  const modelCall: ModelCall = {
    address,
    origin: isStep ? originOf(state, "step") : originOf(state, "side", job.question.sender),
    candidates,
    request: { ...request, messages: await loadMedia(request.messages, fetchBlob) },
    signal,
    onText: live?.write,
    onEnd: live?.end,
    onSent: recording?.onSent,
    compare: isStep ? plans.comparison(state.stage, request) : undefined,
  };
  const answered = await inference.call(modelCall);
  if (!isStep) return { result: answered };
  const { rewritten } = answered;
  const hooked = rewritten && { stored: request.messages, loaded: modelCall.request.messages, rewritten };
  const ending = recording?.end(hooked);
  const record = ending instanceof Promise ? await ending : ending;
  const { structured, closing } = job.step;
  const result = structured ? await checkAgainstSchema(address.tenant, state, policy, answered) : answered;
  // An answer that the schema rejects reaches nobody, so there is nothing to compare.
  if (!answered.ok || !result.ok || ("mismatch" in result && result.mismatch !== undefined))
    return { result, request: record };
  const { stage, turn } = state;
  const queueShadow = sampler.offer({
    call: modelCall,
    result: { ...answered, message: result.message },
    decision: stage?.decision,
    stage,
    ownWords: (messages) => withoutRecall(withoutTimestamps(closing ? messages.slice(0, -1) : messages)),
    answerSchema: turn?.options?.schema,
  });
  return {
    result,
    request: record,
    onStored: queueShadow && ((sequence) => queueShadow({ stage: stage?.number ?? 0, sequence })),
  };
}
