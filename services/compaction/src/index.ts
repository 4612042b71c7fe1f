import { FairSemaphore } from "@turnpike/concurrency";
import { CallOrigin } from "@turnpike/contracts/ledger";
import type { SummaryJob } from "@turnpike/contracts/work";
import { sendToInbox } from "@turnpike/event-store";
import { openInference } from "@turnpike/inference";
import type { Delivery } from "@turnpike/nats";
import { openPlans } from "@turnpike/plans";
import { DRAIN_MS, faultPoint, type Service, type ServiceContext } from "@turnpike/service-kit";
import { withDocumentsAsText } from "./documents.ts";
import { startErasure } from "./erasure/index.ts";
import { summarise } from "./summarise.ts";

/** The longest delay that a timer accepts. A deadline is further off only if the clock has been set back. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
/**
 * How many summaries a replica writes at once, and how many more it keeps waiting. One tenant can have half of each. A
 * job holds the history that it covers, so few may wait.
 */
const SUMMARIES = { slots: 512, maxWaiting: 128 };

/** Does the background work on sessions: summaries, erasure and retention. */
export async function startCompaction(context: ServiceContext): Promise<Service> {
  const parts = await Promise.all([startSummaries(context), startErasure(context)]);
  return { stop: async () => void (await Promise.all(parts.map((part) => part.stop()))) };
}

/** Writes the summaries that COMPACTIONS asks for, and puts each in its session's inbox. */
async function startSummaries(context: ServiceContext): Promise<Service> {
  const { bus, logger } = context;
  const [inference, plans] = await Promise.all([openInference(context), openPlans(context)]);
  const stopped = new AbortController();
  const semaphore = new FairSemaphore(SUMMARIES);

  async function run(job: SummaryJob, delivery: Delivery<SummaryJob>): Promise<void> {
    const { address } = delivery;
    const { epoch = 0, deadlineMs = 0 } = job.request ?? {};
    using admission = await semaphore.acquire(address.tenant, deadlineMs);
    if (admission.outcome === "refused") return delivery.release(admission.retryAfterMs);
    // The session gives up on a summary at its deadline.
    const leftMs = Math.min(Math.ceil(deadlineMs - Date.now()), LONGEST_TIMEOUT_MS);
    if (admission.outcome === "expired" || leftMs <= 0) return;
    const signal = AbortSignal.any([stopped.signal, AbortSignal.timeout(leftMs)]);
    // A job that an older release queued has no origin, but its session's hooks must still apply.
    const origin = job.origin ?? CallOrigin.create({ purpose: "summary", agent: (await bus.log.info(address))?.agent });
    const outcome = await summarise(
      { ...job, nodes: await withDocumentsAsText(bus, address, job.nodes) },
      { address, origin, plan: job.plan, candidates: plans.candidates(job.plan), signal },
      inference,
    );
    // This replica has stopped, and the job has been handed to another.
    if (stopped.signal.aborted) return;
    faultPoint("compaction.after-model");
    const input = { $case: "summaryOutcome", value: { epoch, ...outcome } } as const;
    await sendToInbox(bus, address, input);
    faultPoint("compaction.before-ack");
  }

  const onError = (err: unknown) => logger.warn({ err }, "a summary job will be retried");
  const worker = await bus.compactions.process(SUMMARIES.slots + SUMMARIES.maxWaiting, run, onError);
  return {
    async stop() {
      const drained = worker.stop(DRAIN_MS);
      semaphore.close();
      await drained;
      stopped.abort();
      await Promise.all([inference.close(), plans.close()]);
    },
  };
}
