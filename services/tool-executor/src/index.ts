import { FairSemaphore, retry } from "@turnpike/concurrency";
import type { ToolJob } from "@turnpike/contracts/work";
import { sendToInbox } from "@turnpike/event-store";
import { type Delivery, InFlight } from "@turnpike/nats";
import {
  DRAIN_MS,
  ERASE_TOOL_DATA,
  faultPoint,
  LIST_FOLDER,
  READ_FILE,
  type Service,
  type ServiceContext,
} from "@turnpike/service-kit";
import { CATALOG, eraseToolData, QUICK_CALL } from "@turnpike/tools";
import { agentOfJob } from "./agent.ts";
import { callKey, type Executor, endOfCall, ToolCallAttempt } from "./call.ts";
import { FastToolTracker } from "./fast-tool-tracker.ts";
import { startKnowledge } from "./knowledge.ts";
import { runQuickCall } from "./quick-call.ts";
import { tracedResult } from "./span.ts";
import { StartPermits } from "./start-permits.ts";
import { Toolbox } from "./toolbox.ts";

type Work = Pick<ToolCallAttempt, "result" | "cancel" | "expire">;

/** How many calls a replica runs at once, and how many more it keeps waiting. One tenant can have half of each. */
const CALLS = { slots: 2000, maxWaiting: 20_000 };
/**
 * How many results a replica stores at once. NATS syncs one message after another, so a thousand calls that end together
 * would otherwise hold up every other tenant's writes.
 */
const RESULTS = { slots: 64, maxWaiting: Infinity };

/** Runs the calls in TOOLS, and puts each result in its session's inbox. */
export async function startToolExecutor(context: ServiceContext): Promise<Service> {
  const { bus, logger } = context;
  const toolbox = new Toolbox(context);
  await toolbox.open();
  const knowledge = startKnowledge(context);
  const executor: Executor = {
    ...context,
    toolbox,
    knowledge: knowledge.open,
    permits: new StartPermits(bus),
    fastTools: new FastToolTracker(),
  };
  const running = new InFlight<string, { call: Work; answered: Promise<boolean> }>();
  const semaphore = new FairSemaphore(CALLS);
  const resultWrites = new FairSemaphore(RESULTS);
  const onError = (err: unknown) => logger.warn({ err }, "a tool job will be retried");

  async function take(job: ToolJob, delivery: Delivery<ToolJob>): Promise<void> {
    const key = callKey(delivery.address, job);
    const { tenant } = delivery.address;
    using admission = await semaphore.acquire(tenant, endOfCall(await agentOfJob(context, tenant, job), job));
    if (admission.outcome === "refused") return delivery.release(admission.retryAfterMs);
    const external = job.outside && (await import("./external/turn.ts"));
    const checks = job.check && (await import("./checks/check-run.ts"));
    // The config may have changed while the job waited.
    const agent = await agentOfJob(context, tenant, job);
    // A job that was queued twice can reach the replica that is still running it.
    for (let earlier = running.get(key); earlier; earlier = running.get(key)) if (await earlier.answered) return;
    // The deadline has passed, so the turn has stopped waiting and has already told the model.
    if (job.deadlineMs <= Date.now()) return;
    const call = external
      ? new external.ExternalTurn(executor, job, delivery)
      : checks
        ? new checks.CheckRun(executor, job, agent, delivery.address)
        : new ToolCallAttempt(executor, job, agent, delivery.address, delivery);
    if (admission.outcome === "expired") call.expire();
    const answering = answer(call, job, delivery).finally(() => void running.delete(key));
    running.set(key, { call, answered: answering.catch(() => false) });
    await answering;
  }

  async function answer(call: Work, job: ToolJob, { address }: Delivery<ToolJob>): Promise<boolean> {
    const { epoch, deadlineMs } = job;
    const result = await tracedResult(bus, job, call);
    if (!result) return false;
    const input = { $case: "toolOutcome", value: { epoch, result, passed: result.passed } } as const;
    using _slot = await resultWrites.acquire(address.tenant, deadlineMs);
    // The call must not run again, so sending its result is retried for as long as the turn waits for it.
    await retry(() => sendToInbox(bus, address, input), {
      timeoutMs: deadlineMs - Date.now(),
      shouldRetry: () => !bus.nats.connection.isClosed(),
    });
    faultPoint("tool-executor.before-ack");
    return true;
  }

  const stopListening = bus.live.onNotification("executors", (notification) => {
    for (const job of notification.cancelled) running.get(callKey(notification, job))?.call.cancel();
  });
  const rpc = [
    bus.rpc.serve(CATALOG, (request) => toolbox.catalog(request)),
    bus.rpc.serve(ERASE_TOOL_DATA, (session) => eraseToolData(bus, context.config(), session)),
    bus.rpc.serve(LIST_FOLDER, async (request) =>
      (await import("@turnpike/tools/workspace")).readFolderPage(context.config(), request),
    ),
    bus.rpc.serve(READ_FILE, async (request) =>
      (await import("@turnpike/tools/workspace")).readFilePage(context.config(), request),
    ),
    bus.rpc.serve(QUICK_CALL, (call) => runQuickCall(executor, call)),
  ];
  const worker = await bus.tools.process(CALLS.slots + CALLS.maxWaiting, take, onError);
  return {
    async stop() {
      const drained = worker.stop(DRAIN_MS);
      semaphore.close();
      await drained;
      stopListening();
      // The calls that are still running have been handed to other replicas.
      for (const [, { call }] of running) call.cancel();
      await Promise.all([...rpc.map((stopServing) => stopServing()), toolbox.close(), knowledge.stop()]);
      await context.ledger.drain();
    },
  };
}
