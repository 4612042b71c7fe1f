import { TurnpikeError } from "@turnpike/contracts/error";
import { AuditEntry } from "@turnpike/contracts/key";
import type { Control, Topic } from "@turnpike/event-store";
import { BASE_FORMAT } from "@turnpike/nats";

const AUDIT: Topic<AuditEntry> = { name: "audit", codec: AuditEntry };
const MAX_TARGET_LENGTH = 200;

type Action = Pick<AuditEntry, "tenant" | "actor" | "action" | "target" | "role" | "limits">;

/** Records an administrative action before performing it, so that not even a crash leaves one unrecorded. */
export async function audited<Result>(
  control: Pick<Control, "append">,
  action: Action,
  take: () => Promise<Result>,
): Promise<Result> {
  const target = action.target.slice(0, MAX_TARGET_LENGTH);
  const record = (failure: string) =>
    control.append(AUDIT, action.tenant, { ...action, format: BASE_FORMAT, timeMs: Date.now(), target, failure });
  await record("");
  try {
    return await take();
  } catch (error) {
    // The caller needs the action's own error, whether or not it can be recorded.
    await Promise.allSettled([record(error instanceof TurnpikeError ? error.code : "internal")]);
    throw error;
  }
}

/** The newest entries first, of one tenant or of all, up to a sequence. */
export function readAudit(
  control: Pick<Control, "newestUpTo">,
  tenant: string | undefined,
  limit: number,
  upTo = Infinity,
): Promise<{ event: AuditEntry; sequence: number }[]> {
  return control.newestUpTo(AUDIT, upTo, limit, tenant);
}
