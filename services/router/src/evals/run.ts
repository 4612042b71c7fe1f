import { setTimeout as sleep } from "node:timers/promises";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { EvalJob, EvalResult, EvalRun } from "@turnpike/contracts/eval";
import { CallOrigin } from "@turnpike/contracts/ledger";
import { type CaseEntry, stepsOf } from "@turnpike/evals";
import { type Delivery, isConflict, isServerFault } from "@turnpike/nats";
import type { Evaluator } from "./evaluator.ts";
import { replayStep } from "./step.ts";
import { loadVariants } from "./variants.ts";

/** A case's steps are replayed in order, as a provider's prompt cache would meet them. */
const CASES_AT_ONCE = 8;
const CANCEL_CHECK_MS = 500;
/** A run that gets this many steps in a row without a verdict is given up, since it would tell nothing. */
const MAX_MISSING_IN_ROW = 24;
/** Every later step would meet these failures too. */
const FATAL = new Set(["budget_spent", "no_price", "judge_is_candidate"]);

/** Replays the steps of a run that have no result yet, and ends it. If it rejects, the run is delivered again. */
export async function workOnRun(evaluator: Evaluator, set: string, delivery: Delivery<EvalJob>, stopping: AbortSignal) {
  const { tenant, sessionId: id } = delivery.address;
  const runs = evaluator.store.runs(tenant);
  const run = await runs.find(id, set);
  if (run?.status !== "running") return;

  const ended = new AbortController();
  const signal = AbortSignal.any([stopping, ended.signal]);
  let isCancelled = false;
  const watching = (async () => {
    while (!isCancelled) {
      await sleep(CANCEL_CHECK_MS, undefined, { signal });
      isCancelled = (await runs.find(id, set).catch(() => run))?.status !== "running";
    }
    ended.abort();
  })().catch(() => {});
  try {
    await replayCases(evaluator, run, delivery, signal);
    await runs.end(run, "completed");
  } catch (error) {
    if (isCancelled) return;
    // A conflict means that another replica has taken the run over, as when this one was paused.
    if (stopping.aborted || isServerFault(error) || isConflict(error)) throw error;
    if (!(error instanceof TurnpikeError)) evaluator.context.logger.error({ err: error, tenant, id }, "a run failed");
    const code = error instanceof TurnpikeError ? error.code : "internal";
    ended.abort();
    await runs.end(run, "failed", { code, message: describeError(error) });
  } finally {
    ended.abort();
    await watching;
  }
}

async function replayCases(evaluator: Evaluator, run: EvalRun, delivery: Delivery<EvalJob>, signal: AbortSignal) {
  const { store } = evaluator;
  const { tenant } = delivery.address;
  const runs = store.runs(tenant);
  const variants = await loadVariants(evaluator, tenant, run, signal);
  const answering = (await runs.countResults(run)) === 0 ? new Set<string>() : undefined;
  let missingInRow = 0;

  function failIfPointless({ missing, baseline, candidate }: EvalResult): void {
    missingInRow = missing ? missingInRow + 1 : 0;
    if (!FATAL.has(missing) && missingInRow < MAX_MISSING_IN_ROW) return;
    // The run's record outlives an erasure, so it must not hold a provider's message, which may quote the request.
    const detail = FATAL.has(missing) ? (baseline?.failure ?? candidate?.failure)?.message : undefined;
    const message = detail ?? `${MAX_MISSING_IN_ROW} steps in a row got no verdict (${missing}).`;
    throw new TurnpikeError("unavailable", missing, message);
  }

  async function replayCase(entry: CaseEntry): Promise<void> {
    const progress = await runs.progressOf(run, entry);
    const opened = progress.done < entry.steps * run.repeats && (await store.sets(tenant).findCase(run.set, entry.id));
    if (!opened) return;
    const { value: recording, key } = opened;
    const address = { tenant, sessionId: `eval-${entry.id}` };
    const origin = CallOrigin.create({
      ...{
        purpose: "eval",
        key: run.startedBy,
        agent: run.candidate?.agent,
        ownAgent: run.candidate?.own || undefined,
      },
      tags: { values: recording.tags },
    });
    const replay = { ...evaluator, run, recording, address, origin, answering, signal };
    let sequence: number | undefined = progress.sequence;
    const steps = stepsOf(recording);
    const asked = Array.from({ length: run.repeats }, (_, round) =>
      steps.map((step, index) => ({ step, index, round })),
    );
    for (const { step, index, round } of asked.flat().slice(progress.done)) {
      signal.throwIfAborted();
      const result = { ...(await replayStep(replay, variants, step)), caseId: entry.id, step: index + 1, round };
      signal.throwIfAborted();
      sequence = await runs.append(run, { ...entry, key }, result, sequence);
      if (sequence === undefined) return;
      failIfPointless(result);
    }
    delivery.forgetCrashes();
  }

  const waiting = (await runs.casesOf(run)).values();
  await Promise.all(
    Array.from({ length: CASES_AT_ONCE }, async () => {
      for (const entry of waiting) await replayCase(entry);
    }),
  );
}
