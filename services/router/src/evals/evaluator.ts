import type { Attempt } from "@turnpike/contracts/attempt";
import { modelName } from "@turnpike/contracts/candidates";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { EvalCase, EvalRun } from "@turnpike/contracts/eval";
import type { EvalStore } from "@turnpike/evals";
import type { Inference, ModelCall, ModelCallContext, ModelCallResult } from "@turnpike/inference";
import type { Plans } from "@turnpike/plans";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Agent } from "undici";
import type { Judges } from "../judge/judge.ts";
import { NoVerdict, noVerdictAfter, outlastingOutages } from "../judge/no-verdict.ts";

/** A model that fails this often without ever having answered in a run is not waited for. */
const TRIES_OF_SILENT_MODEL = 4;
const OUTAGES = new Set(["server_error", "network", "overloaded", "bad_response"]);

/** What all the runs on a replica share. */
export interface Evaluator {
  readonly context: ServiceContext;
  readonly store: EvalStore;
  readonly plans: Plans;
  readonly models: Pick<Inference, "call" | "describe">;
  readonly judges: Judges;
  readonly connections: Agent;
}

/** One case of one run, while it is replayed. Its address is that of no session, and nothing is stored under it. */
export interface Replay extends Evaluator, ModelCallContext {
  readonly run: EvalRun;
  readonly recording: EvalCase;
  /** The models that have answered in this run. A resumed run has none, and waits for all, since it has results to lose. */
  readonly answering: Set<string> | undefined;
  readonly signal: AbortSignal;
}

/** Makes a model call, and again while it fails for a cause that may pass. `attempts` gets those of every try. */
export async function callPatiently(
  { models, answering, signal }: Replay,
  call: Omit<ModelCall, "signal">,
  attempts: Attempt[],
): Promise<ModelCallResult> {
  let last: ModelCallResult | undefined;
  let outages = 0;
  const names = call.candidates.map(modelName);
  try {
    return await outlastingOutages(async () => {
      last = await models.call({ ...call, signal });
      signal.throwIfAborted();
      attempts.push(...last.attempts);
      if (last.ok) {
        answering?.add(modelName(last.candidate));
        return last;
      }
      const { code } = last.failure;
      const isSilent = answering && !names.some((name) => answering.has(name));
      if (isSilent && OUTAGES.has(code) && ++outages === TRIES_OF_SILENT_MODEL) {
        throw new TurnpikeError("unavailable", code, `No answer has come from ${names.join(" or ")} (${code}).`);
      }
      // The run's own calls may be what holds the rest of a budget, and they give back what they do not use.
      throw code === "budget_reserved" ? new NoVerdict(code, code, 0) : noVerdictAfter(last, code);
    }, signal);
  } catch (error) {
    if (error instanceof NoVerdict && last) return last;
    throw error;
  }
}
