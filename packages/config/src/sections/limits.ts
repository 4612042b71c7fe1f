import { z } from "zod";
import { count, name, named, section } from "../shapes.ts";
import { allowance } from "./allowance.ts";

const amountPerPeriod = {
  usd: z.number().nonnegative().optional(),
  /** Input and output tokens together. Unlike `usd`, this also limits models that have no price. */
  tokens: z.int().nonnegative().optional(),
  /** A calendar day or month, in UTC. */
  per: z.enum(["day", "month"]).default("month"),
};
const BUDGET_HINTS = { example: '{ usd: 20, per: "day" }' };
const NEEDS_AMOUNT = 'a budget needs "usd" or "tokens"';
const NEEDS_SHARE = "expected a share of the budget, above 0 and at most 1, such as 0.8";
const hasAmount = ({ usd, tokens }: { usd?: number | undefined; tokens?: number | undefined }) =>
  usd !== undefined || tokens !== undefined;

export const shadowBudget = section(amountPerPeriod, BUDGET_HINTS).refine(hasAmount, NEEDS_AMOUNT);

/** The budget of a tenant or a caller. */
export const budget = section(
  {
    ...amountPerPeriod,
    /** The share of the budget from which Turnpike warns that it is running out. It is 0.8 when absent. */
    warnAt: z.number().gt(0, NEEDS_SHARE).max(1, NEEDS_SHARE).optional(),
  },
  BUDGET_HINTS,
).refine(hasAmount, NEEDS_AMOUNT);

/** A plan, or anything else that a request can name as its model: an alias, a "provider/model" or an embedding model. */
const planName = z.string().regex(/^[^\s\p{Cc}]{1,200}$/u, "expected a plan's or a model's name, without spaces");
const MAX_LISTED = 1000;
const agentList = z.array(name).max(MAX_LISTED);
const planList = z.array(planName).max(MAX_LISTED);

/** The limits of one key, person or service. Spread it into a section. They hold beside those of the caller's tenant. */
export const callerLimits = {
  budget: budget.optional(),
  requestsPerMinute: count.optional(),
  /** The agents that it may use. Absent means all of them, and an empty list means none. */
  agents: agentList.optional(),
  /** The plans that it may use. Absent means all of them, and an empty list means none. */
  plans: planList.optional(),
  /** Whose sessions a caller with the role "user" reaches. Absent means "own". */
  sessions: z.enum(["own", "tenant"]).optional(),
};

/** For limits that do not come from the config file, such as those of a key that the API creates. */
export const callerLimitsSchema = section(callerLimits);

export type CallerLimits = z.output<typeof callerLimitsSchema>;

/** Only the limits of a section that `callerLimits` is spread into, without its secret or other settings. */
export function pickLimits({ budget, requestsPerMinute, agents, plans, sessions }: CallerLimits): CallerLimits {
  return { budget, requestsPerMinute, agents, plans, sessions };
}

/** A tenant's limits. Null removes, for that tenant, a limit that is set for all tenants. */
const tenantLimits = section({
  requestsPerMinute: count.nullish(),
  budget: budget.nullish(),
  /** The agents and plans that its callers may use. A caller's own lists narrow them. */
  agents: agentList.nullish(),
  plans: planList.nullish(),
  /** A session is erased once it has been idle for this long. */
  retentionDays: z.number().positive().nullish(),
  /** The text of its uploads to all knowledge bases together. It is the only limit with a default. */
  knowledgeMb: z.number().nonnegative().nullish(),
  /** A tenant's entry overrides that for all tenants key by key, so read it with `allowanceOf`. */
  allowance: allowance.optional(),
});

/** The limits that apply to each tenant, unless its entry in `tenants` overrides them. */
export const limits = tenantLimits.prefault({});
export const tenants = named(tenantLimits);

export type TenantLimits = z.output<typeof tenantLimits>;
export type Budget = z.output<typeof budget>;

export function limitsOf(
  config: { limits: TenantLimits; tenants: Record<string, TenantLimits> },
  tenant: string,
): TenantLimits {
  const own = config.tenants[tenant];
  return own ? { ...config.limits, ...own } : config.limits;
}
