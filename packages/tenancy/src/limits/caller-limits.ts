import { type CallerLimits, callerLimitsSchema } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { CallerLimits as LimitsMessage } from "@turnpike/contracts/key";

export const NO_LIMITS: CallerLimits = Object.freeze({});

/** Stored limits in the config's shape. They were checked by `parseLimits` before they were stored. */
export function limitsFromMessage(message: LimitsMessage | undefined): CallerLimits {
  if (!message) return NO_LIMITS;
  const { budget, requestsPerMinute, agents, plans, sessions } = message;
  return {
    budget: budget && { ...budget, per: budget.per || "month" },
    requestsPerMinute,
    agents: agents?.names,
    plans: plans?.names,
    sessions: sessions || undefined,
  } as CallerLimits;
}

/** Limits as the API shows them and CONTROL stores them. Undefined if there are none. */
export function limitsToMessage(limits: CallerLimits): LimitsMessage | undefined {
  const { budget, requestsPerMinute, agents, plans, sessions = "" } = limits;
  if (!(budget || requestsPerMinute || agents || plans || sessions)) return undefined;
  return { budget, requestsPerMinute, agents: agents && { names: agents }, plans: plans && { names: plans }, sessions };
}

/** Checks the limits in a request by the config's rules, or throws `invalid_request`. */
export function parseLimits(message: LimitsMessage | undefined): CallerLimits {
  const { data, error } = callerLimitsSchema.safeParse(limitsFromMessage(message));
  if (data) return data;
  const problems = error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
  throw new TurnpikeError("invalid", "invalid_request", `The limits are not valid. ${problems.join("; ")}.`);
}
