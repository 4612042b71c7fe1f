import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { SessionState } from "@turnpike/contracts/state";
import type { Address } from "@turnpike/log";
import { faultPoint } from "@turnpike/service";
import {
  conversationForDecider,
  type Input,
  type Job,
  type ModelCall,
  type ModelResult,
  planOf,
  sideCall,
  stepCall,
} from "@turnpike/session";
import { LiveText } from "./live-text.ts";
import { withMedia } from "./media.ts";
import type { Runner } from "./runner.ts";

/** Does one job of the lease's holder. Its outcome, good or bad, is an input to the session. */
export async function runJob(
  runner: Runner,
  address: Address,
  state: SessionState,
  job: Job,
  signal: AbortSignal,
): Promise<Input> {
  const { bus, models, plans, logger } = runner;
  const policy = runner.policyOf(state.info?.agent ?? "");
  const failureOf = (error: unknown) => {
    if (error instanceof TurnpikeError) return { code: error.code, message: error.message };
    if (!signal.aborted) logger.error({ err: error, ...address }, "a job failed");
    return { code: "internal", message: describeError(error) };
  };

  if (job.type === "Decide") {
    const { plan, version } = planOf(state, policy);
    const request = {
      tenant: address.tenant,
      plan,
      version,
      ...conversationForDecider(state, plans.readsHistory(plan)),
    };
    return { type: "RecordDecision", id: job.id, outcome: await plans.decide(request, signal).catch(failureOf) };
  }

  const { epoch } = job.type === "CallModel" ? job.step : job.question;
  const live = job.type === "CallModel" ? new LiveText(bus, address, epoch) : undefined;
  const call = async ({ candidates, request }: ModelCall) => {
    const messages = await withMedia(request.messages, {
      fetch: (name) => bus.blobs.get(address, name),
      takesImages: () => candidates.some((candidate) => models.describe(candidate).images),
    });
    return models.call({ candidates, request: { ...request, messages }, signal, onText: live?.write });
  };
  let result: ModelResult;
  try {
    const wanted = job.type === "CallModel" ? stepCall(state, policy, job.step) : sideCall(state, policy, job.question);
    result = "code" in wanted ? { ok: false, attempts: [], failure: wanted } : await call(wanted);
  } catch (error) {
    result = { ok: false, attempts: [], failure: failureOf(error) };
  }
  live?.end();
  faultPoint("turn-runner.after-model");
  return { type: "RecordModelResult", epoch, result };
}
