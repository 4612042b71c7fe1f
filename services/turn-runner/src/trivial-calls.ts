import type { SessionState } from "@turnpike/contracts/state";
import type { Address } from "@turnpike/log";
import { type Input, requestsOf } from "@turnpike/session";
import { TRIVIAL_CALL } from "@turnpike/tools";
import { without } from "./requests.ts";
import type { Runner } from "./runner.ts";

/** After this, the call goes through TOOLS like any other. */
const PATIENCE_MS = 250;

/**
 * Asks tool-executor directly for the trivial calls that a commit is about to request, so that their results can go
 * in the same commit. That saves three synced writes. A crash before the commit loses nothing that matters, because
 * such a call changes nothing and may simply run again.
 */
export async function runTrivialCalls(
  { bus, policyOf }: Runner,
  address: Address,
  stored: SessionState,
  next: SessionState,
): Promise<Input[]> {
  const { tools } = policyOf(next.info?.agent ?? "");
  const isTrivial = (name = "") => tools.some((tool) => tool.trivial && tool.definition.name === name);
  const asked = without(requestsOf(next), requestsOf(stored)).flatMap((request) =>
    request.type === "RunTool" && isTrivial(request.job.call?.name)
      ? bus.procedures.tryOnce(TRIVIAL_CALL, { ...address, job: request.job }, PATIENCE_MS)
      : [],
  );
  return (await Promise.all(asked)).flatMap((outcome) => (outcome ? { type: "RecordToolOutcome", outcome } : []));
}
