import type { Reach } from "@turnpike/projections";
import { type Caller, confinedTo } from "@turnpike/tenancy";

/** The sessions that a caller's lists may show. */
export function reachOf(caller: Caller): Reach {
  return { tenant: caller.tenant, owner: confinedTo(caller) };
}
