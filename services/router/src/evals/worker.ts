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

/** How many steps a replica replays at once, each with two model calls. One tenant gets at most half. */
const STEPS_AT_ONCE = 16;
/** A run that waits for a slot holds little, so a replica takes many, and none waits behind another tenant's. */
const RUNS_AT_ONCE = 1000;

export async function startEvalWorker(context: ServiceContext): Promise<Service> {
  const store = await openEvalStore(context.bus);
  const [inference, plans] = await Promise.all([openInference(context), openPlans(context)]);
  const models: Pick<Inference, "call" | "describe"> = {
    describe: inference.describe,
    // A judge's calls get this purpose too, which keeps them out of a plan's report.
    call: (call) =>
      inference.call({ ...call, origin: { ...call.origin, purpose: "eval" }, isBackground: true, maxRetryWaitMs: 0 }),
  };
  const evaluator: Evaluator = {
    ...{ context, store, plans, models },
    judges: openJudges(context, models),
    connections: openConnections(),
    slots: new FairSemaphore({ slots: STEPS_AT_ONCE, maxWaiting: Infinity }),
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
      evaluator.slots.close();
      await handedOver;
      await Promise.all([inference.close(), plans.close(), evaluator.judges.close(), evaluator.connections.destroy()]);
    },
  };
}
