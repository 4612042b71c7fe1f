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
import { withModelHooks } from "./hooked.ts";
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
  const { bus, models, plans, hooks, limits, logger } = runner;
  const origin = { ...address, agent: state.info?.agent ?? "" };
  const policy = runner.policyOf(origin.agent);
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
    const decide = async () => {
      await limits.requireBudget(address.tenant);
      return plans.decide(request, signal);
    };
    return { type: "RecordDecision", id: job.id, outcome: await decide().catch(failureOf) };
  }

  if (job.type === "AskHooks") {
    const outcome = await hooks.beforeTool(origin, job.call, policy.needsApproval(job.call.name), signal);
    return { type: "RecordHooks", id: job.id, outcome };
  }

  const { epoch } = job.type === "CallModel" ? job.step : job.question;
  // Text that a hook may still change or deny is not streamed.
  const live =
    job.type === "CallModel" && !hooks.has("afterModel", origin.agent) ? new LiveText(bus, address, epoch) : undefined;
  const call = async ({ candidates, request }: ModelCall) => {
    await limits.requireBudget(address.tenant);
    const messages = await withMedia(request.messages, {
      fetch: (name) => bus.blobs.get(address, name),
      takesImages: () => candidates.some((candidate) => models.describe(candidate).images),
    });
    return models.call({ candidates, request: { ...request, messages }, signal, onText: live?.write });
  };
  let result: ModelResult;
  try {
    const wanted = job.type === "CallModel" ? stepCall(state, policy, job.step) : sideCall(state, policy, job.question);
    result =
      "code" in wanted
        ? { ok: false, attempts: [], failure: wanted }
        : await withModelHooks(hooks, origin, wanted, signal, call);
  } catch (error) {
    result = { ok: false, attempts: [], failure: failureOf(error) };
  }
  live?.end();
  faultPoint("turn-runner.after-model");
  return { type: "RecordModelResult", epoch, result };
}
