import { lazy } from "@turnpike/concurrency";
import { exists, QUEUE } from "@turnpike/evals/subjects";
import { retryDuringOutage } from "@turnpike/nats";
import type { Service, ServiceContext } from "@turnpike/service-kit";

/** Works on queued runs of regression sets. Nothing is loaded until there is one. */
export async function startEvals(context: ServiceContext): Promise<Service> {
  const { bus, logger } = context;
  const worker = lazy(async () => (await import("./worker.ts")).startEvalWorker(context));
  const stopListening = bus.live.onNotification("evaluators", () => {
    worker().catch((err: unknown) => logger.warn({ err }, "regression runs could not be started yet"));
  });
  const hasRuns = async () =>
    (await exists(bus.nats, QUEUE)) && (await bus.nats.manager.streams.info(QUEUE)).state.messages > 0;
  if (await retryDuringOutage(hasRuns)) await worker();
  return {
    async stop() {
      stopListening();
      await (await worker.peek())?.stop();
    },
  };
}
