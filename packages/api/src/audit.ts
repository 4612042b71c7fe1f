import type { AuditEntry } from "@turnpike/contracts/key";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Caller } from "@turnpike/tenancy";
import { audited } from "@turnpike/tenancy";

export type AdminAction = Pick<AuditEntry, "action" | "target" | "role" | "limits"> & { tenant?: string };

/** Runs an administrative action and records it in the audit log. Check the caller's role before calling this. */
export function administer<Result>(
  { bus }: ServiceContext,
  caller: Caller,
  what: AdminAction,
  take: () => Promise<Result>,
): Promise<Result> {
  return audited(bus.control, { tenant: caller.tenant, ...what, actor: actorOf(caller) }, take);
}

export function actorOf({ tenant, key }: Caller): string {
  return `${tenant}/${key}`;
}

/** The caller's name in what `actorOf` returns. */
export function nameInActor(actor: string): string {
  return actor.slice(actor.indexOf("/") + 1);
}
