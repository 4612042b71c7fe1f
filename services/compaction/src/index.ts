import { CallOrigin } from "@turnpike/contracts/ledger";
import type { SummaryJob } from "@turnpike/contracts/work";
import { sendToInbox } from "@turnpike/event-store";
import { openInference } from "@turnpike/inference";
import type { Delivery } from "@turnpike/nats";
import { openPlans } from "@turnpike/plans";
import { DRAIN_MS, faultPoint, type Service, type ServiceContext } from "@turnpike/service-kit";
import { startErasure } from "./erasure/index.ts";
import { summarise } from "./summarise.ts";

const SUMMARIES_AT_ONCE = 256;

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

  async function run(job: SummaryJob, { address }: Delivery<SummaryJob>): Promise<void> {
    const { epoch = 0, deadlineMs = 0 } = job.request ?? {};
    // The session gives up on a summary at its deadline. This check also ends a job that crashes every replica.
    if (deadlineMs <= Date.now()) return;
    const signal = AbortSignal.any([stopped.signal, AbortSignal.timeout(Math.ceil(deadlineMs - Date.now()))]);
    // A job that an older release queued has no origin, but its session's hooks must still apply.
    const origin = job.origin ?? CallOrigin.create({ purpose: "summary", agent: (await bus.log.info(address))?.agent });
    const outcome = await summarise(
      job,
      { address, origin, candidates: plans.candidates(job.plan), signal },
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
  const worker = await bus.compactions.process(SUMMARIES_AT_ONCE, run, onError);
  return {
    async stop() {
      await worker.stop(DRAIN_MS);
      stopped.abort();
      await Promise.all([inference.close(), plans.close()]);
    },
  };
}
