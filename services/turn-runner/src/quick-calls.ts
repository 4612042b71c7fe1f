import type { SessionState } from "@turnpike/contracts/state";
import type { ToolJob } from "@turnpike/contracts/work";
import type { Address } from "@turnpike/log";
import type { Input } from "@turnpike/session";
import { QUICK_CALL, QUICK_MS } from "@turnpike/tools";
import { requestsOnlyIn } from "./pending-effects.ts";
import type { Runner } from "./runner.ts";

/**
 * Offers tool-executor the read-only calls that a commit is about to request. The results of those that it answers at
 * once go in the same commit, which saves three synced writes. The others go through TOOLS. A crash before the commit
 * loses nothing that matters, because such a call changes nothing and may simply run again.
 */
export async function runQuickCalls(
  { bus, policyOf }: Runner,
  address: Address,
  stored: SessionState,
  next: SessionState,
): Promise<Input[]> {
  const { tools } = policyOf(next.info?.agent ?? "");
  const isReadOnly = ({ call }: ToolJob) => tools.some((tool) => tool.readOnly && tool.definition.name === call?.name);
  const ask = async (job: ToolJob): Promise<Input[]> => {
    const { result } = (await bus.procedures.tryOnce(QUICK_CALL, { ...address, job }, 3 * QUICK_MS)) ?? {};
    return result ? [{ type: "RecordToolOutcome", outcome: { epoch: job.epoch, result } }] : [];
  };
  const asked = requestsOnlyIn(next, stored).flatMap((request) =>
    request.type === "RunTool" && isReadOnly(request.job) ? ask(request.job) : [],
  );
  return (await Promise.all(asked)).flat();
}
