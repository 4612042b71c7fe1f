// Which tenant an admin's request is about.
import { safeName } from "@turnpike/config";
import { type Caller, requireOperator, requireRole } from "@turnpike/tenancy";
import type { ApiContext } from "./context.ts";
import { checked, requireTenant } from "./names.ts";

/** Returns the tenant that a request names, or by default the caller's own. Throws unless the caller administers it. */
export function administeredTenant(caller: Caller, named: string): string {
  requireRole(caller, "admin");
  if (named === "" || named === caller.tenant) return caller.tenant;
  requireOperator(caller);
  return checked(safeName, "tenant", named);
}

/** Like `administeredTenant`, but also throws if there is no such tenant. */
export async function existingTenant(api: ApiContext, caller: Caller, named: string): Promise<string> {
  const tenant = administeredTenant(caller, named);
  if (tenant !== caller.tenant) await requireTenant(api, tenant);
  return tenant;
}

/** Returns the tenant whose keys, people or audit entries are to be listed, or undefined to list those of every tenant. */
export async function listedTenant(api: ApiContext, caller: Caller, named: string): Promise<string | undefined> {
  const tenant = await existingTenant(api, caller, named);
  return named === "" && tenant === "default" ? undefined : tenant;
}
