import type { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import type { Handlers } from "@turnpike/service";
import type { ApiContext } from "./context.ts";
import { administeredTenant } from "./keys.ts";

export function tenantHandlers({ context }: ApiContext): Handlers<TenantServiceDefinition> {
  return {
    async getBudget({ tenant }, { caller }) {
      const isOwn = tenant === "" || tenant === caller.tenant;
      return context.limits.budgetStatus(isOwn ? caller.tenant : administeredTenant(caller, tenant));
    },
  };
}
