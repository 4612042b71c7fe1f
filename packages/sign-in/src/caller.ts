import { isDeepStrictEqual } from "node:util";
import type { Caller } from "@turnpike/tenancy";
import { accessChanged } from "./errors.ts";

/**
 * Returns the caller that `current` finds now, with a `requireValid` that asks `current` again. So an open stream ends
 * when its credential does, or when the caller may no longer see what it could at the start.
 */
export function watchedCaller(current: () => Caller): Caller {
  const caller = current();
  const reach = ({ tenant, role, limits: { agents, plans, sessions } }: Caller) => [
    tenant,
    role,
    agents,
    plans,
    sessions,
  ];
  const requireValid = () => {
    if (!isDeepStrictEqual(reach(current()), reach(caller))) throw accessChanged();
  };
  return { ...caller, requireValid };
}
