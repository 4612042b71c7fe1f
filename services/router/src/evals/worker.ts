import { setMaxListeners } from "node:events";
import { FairSemaphore } from "@turnpike/concurrency";
import { openEvalStore } from "@turnpike/evals";
import { openConnections } from "@turnpike/http/post";
import { type Inference, openInference } from "@turnpike/inference";
import { openPlans } from "@turnpike/plans";
import type { Service, ServiceContext } from "@turnpike/service-kit";
import { openJudges } from "../judge/judge.ts";
import type { Evaluator } from "./evaluator.ts";
import { workOnRun } from "./run.ts";

/** How many model calls a replica makes at once. One tenant gets at most half. */
const CALLS_AT_ONCE = 32;
const SLOT_TIMEOUT_MS = 86_400_000;
/** A run that waits for a slot holds little, so a replica takes many, and none waits behind another tenant's. */
const RUNS_AT_ONCE = 1000;

export async function startEvalWorker(context: ServiceContext): Promise<Service> {
  const store = await openEvalStore(context.bus);
  const [inference, plans] = await Promise.all([openInference(context), openPlans(context)]);
  const slots = new FairSemaphore({ slots: CALLS_AT_ONCE, maxWaiting: Infinity });
  const models: Pick<Inference, "call" | "describe"> = {
    describe: inference.describe,
    async call(call) {
      // A slot is held for one try, so that a run which waits out an outage does not hold up the tenant's other runs.
      using _slot = await slots.acquire(call.address.tenant, Date.now() + SLOT_TIMEOUT_MS);
      call.signal.throwIfAborted();
      // A judge's calls get this purpose too, which keeps them out of a plan's report.
      const origin = { ...call.origin, purpose: "eval" };
      return await inference.call({ ...call, origin, isBackground: true, maxRetryWaitMs: 0 });
    },
  };
  const evaluator: Evaluator = {
    ...{ context, store, plans, models },
    judges: openJudges(context, models),
    connections: openConnections(),
  };
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const worker = await store.queue.process(
    RUNS_AT_ONCE,
    ({ set }, delivery) => workOnRun(evaluator, set, delivery, stopping.signal),
    (err) => {
      if (!stopping.signal.aborted) context.logger.warn({ err }, "a regression run will be resumed");
    },
  );
  return {
    async stop() {
      // A run takes minutes, so it is handed to another replica, which repeats only the steps that were in flight.
      const handedOver = worker.stop(0);
      stopping.abort();
      slots.close();
      await handedOver;
      await Promise.all([inference.close(), plans.close(), evaluator.judges.close(), evaluator.connections.destroy()]);
    },
  };
}
