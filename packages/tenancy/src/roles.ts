import type { CallerLimits, Keys } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { TaskScope } from "@turnpike/contracts/key";

type Role = Keys[string]["role"];

/** A valid key, a person who has signed in, or a service account. */
export interface Caller {
  readonly key: string;
  readonly tenant: string;
  readonly role: Role;
  /** Its own limits, which hold beside its tenant's. */
  readonly limits: CallerLimits;
  /** The person who is calling, or whom the key depends on. */
  readonly person?: string | undefined;
  /** Throws once the credential has ended, or the caller's access has changed. */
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
  const message = `You have the role ${caller.role}, and this needs ${role}.`;
  throw new TurnpikeError("forbidden", "role_too_low", message);
}

/**
 * Throws unless the caller is an admin of the tenant "default". It guards what all tenants share, such as plans, which
 * one tenant's admin must not change for the others.
 */
export function requireOperator(caller: Caller): void {
  requireRole(caller, "admin");
  if (caller.tenant === "default") return;
  const message = `This affects every tenant, so it needs an admin of the tenant "default".`;
  throw new TurnpikeError("forbidden", "not_operator", message);
}
