import type { ToolJob, ToolOutcome } from "@turnpike/contracts/work";
import { sendToInbox } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import type { Input, Policy, Request } from "@turnpike/session";
import { isLocalTool, QUICK_CALL, QUICK_MS } from "@turnpike/tools";
import type { Runner } from "./runner.ts";
import { withStorePermission } from "./tool-hooks.ts";

// A quick call is a read-only call that tool-executor is asked for directly, without the TOOLS queue.

type Context = Pick<Runner, "bus" | "hooks">;

/**
 * Runs the calls of local tools before their commit, and returns the results that came at once. Those share the
 * commit, which saves three synced writes. If the commit is never stored, nobody can tell that the calls ran.
 */
export async function runLocalCalls(
  context: Context,
  address: Address,
  requests: readonly Request[],
): Promise<Input[]> {
  const asked = requests.flatMap((request) =>
    request.type === "RunTool" && isLocalTool(request.job.call?.name) ? askDirectly(context, address, request.job) : [],
  );
  const outcomes = await Promise.all(asked);
  return outcomes.flatMap((outcome) => (outcome ? { type: "RecordToolOutcome", outcome } : []));
}

/**
 * Sends a call that is in the log. A read-only one is first asked for directly, unless that was tried before its
 * commit. The result comes back through the inbox either way, so a crash is repaired as for any other call.
 */
export async function sendToolCall(
  context: Context,
  address: Address,
  { tools }: Policy,
  job: ToolJob,
  id: string,
): Promise<void> {
  const { bus, hooks } = context;
  const name = job.call?.name;
  const isReadOnly = tools.some((tool) => tool.readOnly && tool.definition.name === name);
  const outcome = isReadOnly && !isLocalTool(name) ? await askDirectly(context, address, job) : undefined;
  if (outcome) await sendToInbox(bus, address, { $case: "toolOutcome", value: outcome });
  else await bus.tools.push(address, withStorePermission(hooks, job), id);
}

/** Returns undefined if the tool has not been quick lately, or does not answer in time. */
async function askDirectly({ bus, hooks }: Context, address: Address, job: ToolJob): Promise<ToolOutcome | undefined> {
  const request = { ...address, job: withStorePermission(hooks, job) };
  const result = (await bus.rpc.tryOnce(QUICK_CALL, request, 3 * QUICK_MS))?.result;
  return result && { epoch: job.epoch, result };
}
