import type { QuickCall, QuickResult } from "@turnpike/contracts/catalog";
import { faultPoint } from "@turnpike/service-kit";
import { QUICK_MS } from "@turnpike/tools";
import { agentOfJob } from "./agent.ts";
import { type Executor, ToolCallAttempt } from "./call.ts";
import { tracedResult } from "./span.ts";

/**
 * Runs a call that turn-runner requests directly, if its tool has been quick recently. If no result is returned,
 * turn-runner sends the call through the TOOLS queue instead.
 */
export async function runQuickCall(executor: Executor, { tenant, sessionId, job }: QuickCall): Promise<QuickResult> {
  const tool = job?.call?.name ?? "";
  if (!job || !executor.fastTools.isQuick(tool)) return { result: undefined };
  const call = new ToolCallAttempt(executor, job, await agentOfJob(executor, tenant, job), { tenant, sessionId });
  using _overdue = setTimeout(() => {
    executor.fastTools.record(tool, Infinity);
    call.cancel();
  }, 2 * QUICK_MS);
  const result = await tracedResult(executor.bus, job, call);
  faultPoint("tool-executor.before-reply");
  return { result };
}
