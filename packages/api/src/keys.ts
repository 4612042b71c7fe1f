import { keyRole, safeName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { ApiKey } from "@turnpike/contracts/key";
import type { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { type Handlers, invalid } from "@turnpike/service-kit";
import { type Caller, createKey, readAudit, requireOperator, requireRole, revokeKey } from "@turnpike/tenancy";
import type { ZodType } from "zod";
import { actorOf, administer } from "./audit.ts";
import type { ApiContext } from "./context.ts";
import { requireTenant } from "./names.ts";

const MAX_AUDIT_ENTRIES = 10_000;
/** The last moment that a Date can hold. */
const LATEST_MS = 8.64e15;

export function keyHandlers(api: ApiContext): Handlers<KeyServiceDefinition> {
  const { context, keys } = api;
  const { control } = context.bus;
  const configured = () =>
    Object.entries(context.config().keys).map(([name, { tenant, role }]) => ApiKey.create({ name, tenant, role }));

  function refuseConfigured(tenant: string, name: string): void {
    if (context.config().keys[name]?.tenant !== tenant) return;
    throw new TurnpikeError("conflict", "key_in_config", `Key "${name}" is in the config file. Change it there.`);
  }

  return {
    async create(request, { caller }) {
      const tenant = administeredTenant(caller, request.tenant);
      const name = checked(safeName, "name", request.name);
      const role = checked(keyRole, "role", request.role.toLowerCase() || undefined);
      const { expiresMs } = request;
      const createdMs = Date.now();
      if (expiresMs !== 0 && !(expiresMs > createdMs && expiresMs <= LATEST_MS)) {
        throw invalid("A key's expiry must be a time in the future, in milliseconds since 1970.");
      }
      refuseConfigured(tenant, name);
      const key = ApiKey.create({ name, tenant, role, createdMs, createdBy: actorOf(caller), expiresMs });
      const what = { action: "key create", target: name, tenant };
      return { key, secret: await administer(context, caller, what, () => createKey(control, key)) };
    },

    async revoke(request, { caller }) {
      const tenant = await existingTenant(api, caller, request.tenant);
      const name = checked(safeName, "name", request.name);
      refuseConfigured(tenant, name);
      return administer(context, caller, { action: "key revoke", target: name, tenant }, async () => {
        const key = await revokeKey(control, { tenant, name });
        if (!key) throw new TurnpikeError("not_found", "unknown_key", `Tenant "${tenant}" has no key "${name}".`);
        await keys.catchUp();
        return key;
      });
    },

    async list(request, { caller }) {
      const tenant = await listedTenant(api, caller, request.tenant);
      return { keys: [...configured(), ...(await keys.list())].filter((key) => !tenant || key.tenant === tenant) };
    },

    async listAudit({ tenant, limit }, { caller }) {
      if (limit > MAX_AUDIT_ENTRIES) throw invalid(`The limit is at most ${MAX_AUDIT_ENTRIES}.`);
      return { entries: await readAudit(control, await listedTenant(api, caller, tenant), limit || 100) };
    },
  };
}

/** Returns the tenant that a request names, or by default the caller's own. Throws unless the caller administers it. */
function administeredTenant(caller: Caller, named: string): string {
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

/** Returns the tenant whose keys or audit entries are to be listed, or undefined to list those of every tenant. */
export async function listedTenant(api: ApiContext, caller: Caller, named: string): Promise<string | undefined> {
  const tenant = await existingTenant(api, caller, named);
  return named === "" && tenant === "default" ? undefined : tenant;
}

function checked<Value>(schema: ZodType<Value>, what: string, value: string | undefined): Value {
  const { data, error } = schema.safeParse(value);
  if (error) throw invalid(`Bad ${what}: ${error.issues[0]?.message}.`);
  return data;
}
