import type { Erased, EraseRequest } from "@turnpike/contracts/erasure";
import { unknownSession } from "@turnpike/hosted-sessions";
import { shred } from "@turnpike/log";
import type { Call } from "@turnpike/service";
import { actorOf } from "./audit.ts";
import type { ApiContext } from "./context.ts";
import { auditedErasure } from "./erase/audit.ts";
import { eraseSession } from "./erase/erase.ts";
import { administeredTenant } from "./keys.ts";

export async function erase(
  { context, projections }: ApiContext,
  request: EraseRequest,
  { caller }: Call,
): Promise<Erased> {
  const { sessionId } = request;
  const address = { tenant: administeredTenant(caller, request.tenant), sessionId };
  const { inbox, log } = context.bus;
  // A tombstone counts, so that an erasure which was cut short can be finished.
  if (!(await inbox.peek(address, 0)) && !(await log.head(address))) throw unknownSession(sessionId);
  const what = { tenant: address.tenant, actor: actorOf(caller), target: sessionId };
  const erased = await auditedErasure(context.bus, what, () => eraseSession(context, address, { removal: shred }));
  const [scrubbed] = await Promise.allSettled([projections.purged(address)]);
  if (scrubbed.status === "rejected") return { ...erased, rowsPending: true, bytesPending: true };
  return { ...erased, bytesPending: !scrubbed.value };
}
