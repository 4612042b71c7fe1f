import { TurnpikeError } from "@turnpike/contracts/error";
import type { SummaryJob } from "@turnpike/contracts/work";
import { type Delivery, tellSession } from "@turnpike/log";
import { openPlans } from "@turnpike/plans";
import { DRAIN_MS, faultPoint, type Service, type ServiceContext } from "@turnpike/service";
import { openModels } from "@turnpike/service/models";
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
  const { bus, limits, logger } = context;
  const [models, plans] = await Promise.all([openModels(context), openPlans(context)]);
  const stopped = new AbortController();

  async function run(job: SummaryJob, { address }: Delivery<SummaryJob>): Promise<void> {
    const { epoch = 0, deadlineMs = 0 } = job.request ?? {};
    // The session gives up on a summary at its deadline. That also ends a job that crashes every replica.
    if (deadlineMs <= Date.now()) return;
    const signal = AbortSignal.any([stopped.signal, AbortSignal.timeout(Math.ceil(deadlineMs - Date.now()))]);
    const outcome =
      (await refusalFor(address.tenant)) ?? (await summarise(job, plans.candidates(job.plan), models, signal));
    // The job has been handed to another replica.
    if (stopped.signal.aborted) return;
    faultPoint("compaction.after-model");
    const input = { $case: "summaryOutcome", value: { epoch, ...outcome } } as const;
    await tellSession(bus, address, input);
    faultPoint("compaction.before-ack");
  }

  /** A long history takes many jobs, one after another, so each asks. */
  async function refusalFor(tenant: string) {
    try {
      await limits.requireBudget(tenant);
      return undefined;
    } catch (error) {
      if (!(error instanceof TurnpikeError)) throw error;
      return { attempts: [], text: "", failure: { code: error.code, message: error.message } };
    }
  }

  const onError = (err: unknown) => logger.warn({ err }, "a summary job will be retried");
  const worker = await bus.compactions.process(SUMMARIES_AT_ONCE, run, onError);
  return {
    async stop() {
      await worker.stop(DRAIN_MS);
      stopped.abort();
      await Promise.all([models.close(), plans.close()]);
    },
  };
}
