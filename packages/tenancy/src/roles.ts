import type { CallerLimits, Keys } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { TaskScope } from "@turnpike/contracts/key";

type Role = Keys[string]["role"];

/** The holder of a valid key. */
export interface Caller {
  readonly key: string;
  readonly tenant: string;
  readonly role: Role;
  /** Its own limits, which hold beside its tenant's. */
  readonly limits: CallerLimits;
  /** Throws once the key has been revoked or has expired. It is absent for a key from the config file. */
  readonly requireValid?: () => void;
  /** Set on an external worker's key, which may be used only for its task's model calls, on the task's plan. */
  readonly task?: TaskScope | undefined;
}

const RANK: Record<Role, number> = { viewer: 0, user: 1, admin: 2 };

/**
 * Throws unless the caller has at least this role. Any valid key may read, within what `confinedTo` allows it, and
 * every other operation calls this first.
 */
export function requireRole(caller: Caller, role: Role): void {
  if (RANK[caller.role] >= RANK[role]) return;
  const message = `Key "${caller.key}" has the role ${caller.role}, and this needs ${role}.`;
  throw new TurnpikeError("forbidden", "role_too_low", message);
}

/**
 * Throws unless the caller is an admin of the tenant "default". It guards what all tenants share, such as plans, which
 * one tenant's admin must not change for the others.
 */
export function requireOperator(caller: Caller): void {
  requireRole(caller, "admin");
  if (caller.tenant === "default") return;
  const message = `This affects every tenant, so it needs an admin key of the tenant "default".`;
  throw new TurnpikeError("forbidden", "not_operator", message);
}
