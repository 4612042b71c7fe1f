import { Erased, type ErasureJob, type SessionErased, ToolErasure } from "@turnpike/contracts/erasure";
import type { Commit } from "@turnpike/contracts/event";
import type { AuditEntry } from "@turnpike/contracts/key";
import type { Bus } from "@turnpike/event-store";
import { type RpcMethod, withReservedSpace } from "@turnpike/nats";
import { audited } from "@turnpike/tenancy";

/** Only tool-executor can reach the workspaces. */
export const ERASE_TOOL_DATA: RpcMethod<ToolErasure, Erased> = {
  service: "tool-executor",
  name: "erase",
  request: ToolErasure,
  response: Erased,
};

/** Stores an audit entry and then jobs for the compaction service, even on a full store. Returns the jobs' sequences. */
export function queueErasures(
  { nats, control, erasures }: Bus,
  entry: Pick<AuditEntry, "tenant" | "actor" | "target">,
  jobs: readonly (ErasureJob & { sessionId: string })[],
): Promise<number[]> {
  const append: typeof control.append = (...event) => withReservedSpace(nats, () => control.append(...event));
  return audited({ append }, { ...entry, action: "session erase" }, async () => {
    const sequences: number[] = [];
    for (const { sessionId, ...job } of jobs) {
      sequences.push(await withReservedSpace(nats, () => erasures.push({ tenant: entry.tenant, sessionId }, job)));
    }
    return sequences;
  });
}

/** The event of a commit that is a tombstone. */
export function tombstoneIn({ events }: Commit): SessionErased | undefined {
  const kind = events[0]?.kind;
  return kind?.$case === "sessionErased" ? kind.value : undefined;
}
