import { TurnpikeError } from "@turnpike/contracts/error";
import { BudgetStatus, type TenantServiceDefinition } from "@turnpike/contracts/tenant";
import type { Handlers, ServiceContext } from "@turnpike/service-kit";
import { type AccountBudget, type Caller, confinedTo, requireOperator, TENANT_ACCOUNT } from "@turnpike/tenancy";
import { existingTenant } from "./administered-tenant.ts";
import type { ApiContext } from "./context.ts";
import { callerNamed, knownTenants } from "./names.ts";

export function tenantHandlers(api: ApiContext): Handlers<TenantServiceDefinition> {
  const { context, projections } = api;
  const { ledger } = context;
  return {
    async getBudget(request, { caller }) {
      const tenant = await readableTenant(api, caller, request.tenant);
      const named = await readableKey(api, caller, tenant, request.key);
      const key = named || (tenant === caller.tenant ? caller.key : "");
      const statuses = await statusesOf(context, tenant, await ledger.budgetsOf(tenant, key));
      const ofTenant = statuses.find((status) => status.key === TENANT_ACCOUNT) ?? BudgetStatus.create({ tenant });
      return { ...ofTenant, caller: statuses.find((status) => status !== ofTenant) };
    },

    async listBudgets(request, { caller }) {
      const tenant = await readableTenant(api, caller, request.tenant);
      if (request.allTenants) requireOperator(caller);
      const budgets = [];
      for (const one of request.allTenants && !request.tenant ? await knownTenants(api) : [tenant]) {
        const visible = confinedTo(caller) ? await ledger.budgetsOf(one, caller.key) : await budgetsIn(context, one);
        budgets.push(await statusesOf(context, one, visible));
      }
      const isCallers = ({ key }: BudgetStatus) => Number(key !== TENANT_ACCOUNT);
      return { budgets: budgets.flat().sort((a, b) => isCallers(a) - isCallers(b) || b.share - a.share) };
    },

    async getUsage(request, { caller }) {
      const tenant = await readableTenant(api, caller, request.tenant);
      if (request.allTenants) requireOperator(caller);
      const scope = request.allTenants && !request.tenant ? undefined : tenant;
      const key = await readableKey(api, caller, scope, request.key);
      return projections.usage(scope, { ...request, key });
    },
  };
}

/** Only the operator may read another tenant's usage and budgets. */
async function readableTenant(api: ApiContext, caller: Caller, named: string): Promise<string> {
  return named === "" || named === caller.tenant ? caller.tenant : existingTenant(api, caller, named);
}

/** The caller whose spending a request is about, or "" for everybody's. A caller that is confined gets only its own. */
async function readableKey(api: ApiContext, caller: Caller, tenant: string | undefined, named: string) {
  const own = confinedTo(caller);
  if (own === undefined) return named && callerNamed(api, tenant, named);
  if (named === "" || named === own) return own;
  if ((await api.context.callers.displayNames([own])).get(own)?.toLowerCase() === named.toLowerCase()) return own;
  const message = 'Another caller\'s spending needs a viewer, an admin or sessions: "tenant".';
  throw new TurnpikeError("forbidden", "own_spending_only", message);
}

/** The tenant's budget, and that of each of its callers. */
async function budgetsIn({ callers, ledger }: ServiceContext, tenant: string): Promise<AccountBudget[]> {
  const own = (await callers.list(tenant)).flatMap(({ name, limits }) =>
    limits.budget ? { ...limits.budget, account: name } : [],
  );
  return [...ledger.budgetsUnder(tenant, "", {}), ...own];
}

async function statusesOf({ callers, ledger }: ServiceContext, tenant: string, budgets: readonly AccountBudget[]) {
  return ledger.statusesOf(tenant, budgets, await callers.displayNames(budgets.map(({ account }) => account)));
}
