import type { Erased, EraseRequest } from "@turnpike/contracts/erasure";
import { ListSessionsRequest } from "@turnpike/contracts/session_view";
import { shred } from "@turnpike/log";
import type { Call } from "@turnpike/service";
import { eraseSession } from "../erase/erase.ts";
import { unknownSession } from "../hosted/destination.ts";
import type { Ingress } from "../ingress.ts";
import { administer } from "./audit.ts";
import { administeredTenant } from "./keys.ts";

export async function erase(
  { context, projections }: Ingress,
  request: EraseRequest,
  { caller }: Call,
): Promise<Erased> {
  const { sessionId } = request;
  const address = { tenant: administeredTenant(caller, request.tenant), sessionId };
  const { inbox, log } = context.bus;
  // A tombstone counts, so that an erasure which was cut short can be finished.
  if (!(await inbox.peek(address, 0)) && !(await log.head(address))) throw unknownSession(sessionId);
  const what = { action: "session erase", target: sessionId, tenant: address.tenant };
  const erased = await administer(context, caller, what, () => eraseSession(context, address, { removal: shred }));
  // A read waits until the projector has passed the tombstone.
  const [read] = await Promise.allSettled([projections.list(address.tenant, ListSessionsRequest.create({ limit: 1 }))]);
  return { ...erased, rowsPending: read.status === "rejected" };
}
