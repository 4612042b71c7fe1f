import type { ToolJob } from "@turnpike/contracts/work";
import { type Address, addressKey, type Delivery, FORMAT } from "@turnpike/log";
import { DRAIN_MS, faultPoint, type Service, type ServiceContext } from "@turnpike/service";
import { toolJobId } from "@turnpike/session";
import { execute } from "./execute.ts";

const CALLS_AT_ONCE = 1000;

/** Runs the calls in TOOLS, and puts each result in its session's inbox. */
export async function startToolExecutor({ config, bus, logger }: ServiceContext): Promise<Service> {
  const running = new Map<string, AbortController>();
  const keyOf = (address: Address, job: ToolJob) => `${addressKey(address)}.${toolJobId(job)}`;

  async function run(job: ToolJob, { address }: Delivery<ToolJob>): Promise<void> {
    // The turn has stopped waiting, and has told the model so.
    if (!job.call || job.deadlineMs <= Date.now()) return;
    const key = keyOf(address, job);
    const cancel = new AbortController();
    running.set(key, cancel);
    faultPoint("tool-executor.before-run");
    const result = await execute(config().agents[job.agent], job.call, cancel.signal);
    running.delete(key);
    faultPoint("tool-executor.after-run");
    const input = { $case: "toolOutcome", value: { epoch: job.epoch, result } } as const;
    await bus.inbox.push(address, { format: FORMAT, session: undefined, input });
    faultPoint("tool-executor.before-ack");
  }

  const stopListening = bus.live.onNudge("executors", (nudge) => {
    for (const job of nudge.cancelled) running.get(keyOf(nudge, job))?.abort();
  });
  const worker = await bus.tools.process(CALLS_AT_ONCE, run, (err) =>
    logger.warn({ err }, "a tool job will be retried"),
  );
  return {
    async stop() {
      await worker.stop(DRAIN_MS);
      stopListening();
    },
  };
}
