import type { FairSemaphore } from "@turnpike/concurrency";
import type { Attempt } from "@turnpike/contracts/attempt";
import type { EvalCase, EvalRun } from "@turnpike/contracts/eval";
import type { EvalStore } from "@turnpike/evals";
import type { Inference, ModelCall, ModelCallContext, ModelCallResult } from "@turnpike/inference";
import type { Plans } from "@turnpike/plans";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Agent } from "undici";
import type { Judges } from "../judge/judge.ts";
import { NoVerdict, noVerdictAfter, outlastingOutages } from "../judge/no-verdict.ts";

/** What all the runs on a replica share. */
export interface Evaluator {
  readonly context: ServiceContext;
  readonly store: EvalStore;
  readonly plans: Plans;
  readonly models: Pick<Inference, "call" | "describe">;
  readonly judges: Judges;
  readonly connections: Agent;
  readonly slots: FairSemaphore;
}

/** One case of one run, while it is replayed. Its address is that of no session, and nothing is stored under it. */
export interface Replay extends Evaluator, ModelCallContext {
  readonly run: EvalRun;
  readonly recording: EvalCase;
  readonly signal: AbortSignal;
}

/** Makes a model call, and again while it fails for a cause that may pass. `attempts` gets those of every try. */
export async function callPatiently(
  { models, signal }: Replay,
  call: Omit<ModelCall, "signal">,
  attempts: Attempt[],
): Promise<ModelCallResult> {
  let last: ModelCallResult | undefined;
  try {
    return await outlastingOutages(async () => {
      last = await models.call({ ...call, signal });
      signal.throwIfAborted();
      attempts.push(...last.attempts);
      if (last.ok) return last;
      const { code } = last.failure;
      // The run's own calls may be what holds the rest of a budget, and they give back what they do not use.
      throw code === "budget_reserved" ? new NoVerdict(code, code, 0) : noVerdictAfter(last, code);
    }, signal);
  } catch (error) {
    if (error instanceof NoVerdict && last) return last;
    throw error;
  }
}
