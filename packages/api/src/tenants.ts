import type { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import type { Handlers } from "@turnpike/service-kit";
import { type Caller, requireOperator } from "@turnpike/tenancy";
import type { ApiContext } from "./context.ts";
import { administeredTenant } from "./keys.ts";

export function tenantHandlers({ context, projections }: ApiContext): Handlers<TenantServiceDefinition> {
  return {
    getBudget: async ({ tenant }, { caller }) => context.ledger.budgetStatus(readableTenant(caller, tenant)),
    async getUsage(request, { caller }) {
      const tenant = readableTenant(caller, request.tenant);
      if (request.allTenants) requireOperator(caller);
      return projections.usage(request.allTenants && !request.tenant ? undefined : tenant, request);
    },
  };
}

/** Any key may read its own tenant's usage and budget. Only the operator may read another tenant's. */
function readableTenant(caller: Caller, named: string): string {
  return named === "" || named === caller.tenant ? caller.tenant : administeredTenant(caller, named);
}
