// An admin that has limits of its own must not get around them through a key that it creates or changes.
import type { Budget, CallerLimits } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Caller } from "./roles.ts";

const LONGEST_MONTH_DAYS = 31;

/** The wanted limits, with the caller's own for each that they leave out. */
export function withInherited({ limits: own }: Pick<Caller, "limits">, wanted: CallerLimits): CallerLimits {
  const { budget = own.budget, requestsPerMinute = own.requestsPerMinute } = wanted;
  const { agents = own.agents, plans = own.plans } = wanted;
  return { ...wanted, budget, requestsPerMinute, agents, plans };
}

/** Throws if the limits allow anything that the caller's own do not. */
export function requireWithin({ limits: own }: Pick<Caller, "limits">, granted: CallerLimits): void {
  const wider = [
    !isBudgetWithin(own.budget, granted.budget) && "budget",
    !isAtMost(own.requestsPerMinute, granted.requestsPerMinute) && "requestsPerMinute",
    !isSubset(own.agents, granted.agents) && "agents",
    !isSubset(own.plans, granted.plans) && "plans",
  ].filter(Boolean);
  if (wider.length === 0) return;
  const message = `You cannot grant more than you have yourself. Wider than your own limits: ${wider.join(", ")}.`;
  throw new TurnpikeError("forbidden", "wider_than_caller", message);
}

function isSubset(own: readonly string[] | undefined, granted: readonly string[] | undefined): boolean {
  return own === undefined || granted?.every((name) => own.includes(name)) === true;
}

function isAtMost(own: number | undefined, granted: number | undefined, times = 1): boolean {
  return own === undefined || (granted !== undefined && granted * times <= own);
}

/** A month's budget can all be spent on one day, and a day's can be spent again on every day of a month. */
function isBudgetWithin(own: Budget | undefined, granted: Budget | undefined): boolean {
  const times = own?.per === "month" && granted?.per === "day" ? LONGEST_MONTH_DAYS : 1;
  return isAtMost(own?.usd, granted?.usd, times) && isAtMost(own?.tokens, granted?.tokens, times);
}
