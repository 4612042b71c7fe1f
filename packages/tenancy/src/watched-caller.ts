import { isDeepStrictEqual } from "node:util";
import { TurnpikeError } from "@turnpike/contracts/error";
import { confinedTo } from "./access.ts";
import type { Caller } from "./roles.ts";

/**
 * Returns the caller that `current` finds now, with a `requireValid` that asks `current` again. So an open stream ends
 * when its credential does, or when the caller's access is no longer what it was at the start.
 */
export function watchedCaller(current: () => Caller): Caller {
  const caller = current();
  const requireValid = () => {
    if (hasSameAccess(current(), caller)) return;
    // This kind of error makes a client open the stream again, with the access that it has now.
    throw new TurnpikeError("unavailable", "access_changed", "The caller's access has changed. Open the stream again.");
  };
  return { ...caller, requireValid };
}

function hasSameAccess(one: Caller, other: Caller): boolean {
  return (
    one === other ||
    (one.tenant === other.tenant &&
      one.role === other.role &&
      confinedTo(one) === confinedTo(other) &&
      isDeepStrictEqual(one.limits.agents, other.limits.agents) &&
      isDeepStrictEqual(one.limits.plans, other.limits.plans))
  );
}
