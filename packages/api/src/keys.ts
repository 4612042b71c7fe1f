import { keyRole, safeName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { ApiKey, CallerLimits } from "@turnpike/contracts/key";
import type { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { type Handlers, invalid } from "@turnpike/service-kit";
import {
  type Caller,
  changeKey,
  confinedTo,
  createKey,
  limitsFromMessage,
  limitsToMessage,
  newSecret,
  parseLimits,
  requireRole,
  requireWithin,
  revokeKey,
  withInherited,
} from "@turnpike/tenancy";
import { administeredTenant, existingTenant, listedTenant } from "./administered-tenant.ts";
import { type AdminAction, actorOf, administer, nameInActor } from "./audit.ts";
import { auditPage } from "./audit-page.ts";
import type { ApiContext } from "./context.ts";
import { requireConfinable, requireListedNames } from "./granted-limits.ts";
import { checked, isTenant } from "./names.ts";

type KeyName = Pick<ApiKey, "tenant" | "name">;

/** The last moment that a Date can hold. */
const LATEST_MS = 8.64e15;

export function keyHandlers(api: ApiContext): Handlers<KeyServiceDefinition> {
  const { context, keys, plans } = api;
  const { control } = context.bus;
  const configured = () =>
    Object.entries(context.config().keys).map(([name, key]) =>
      ApiKey.create({ name, tenant: key.tenant, role: key.role, limits: limitsToMessage(key) }),
    );

  function refuseConfigured(tenant: string, name: string): void {
    if (context.config().keys[name]?.tenant !== tenant) return;
    throw new TurnpikeError("conflict", "key_in_config", `Key "${name}" is in the config file. Change it there.`);
  }

  /** Does something to a key that exists, on the record. This replica knows of the change by the time that it answers. */
  async function onKey(
    caller: Caller,
    request: KeyName,
    what: Pick<AdminAction, "action" | "limits">,
    take: (name: KeyName) => Promise<ApiKey | undefined>,
  ): Promise<ApiKey> {
    const tenant = await existingTenant(api, caller, request.tenant);
    const name = checked(safeName, "name", request.name);
    refuseConfigured(tenant, name);
    return administer(context, caller, { ...what, target: name, tenant }, async () => {
      const key = await take({ tenant, name });
      if (!key) {
        // The operator's list holds every tenant's keys, so a name from it may be another tenant's.
        const hint = caller.tenant === "default" && !request.tenant ? " For another tenant's, name the tenant." : "";
        throw new TurnpikeError("not_found", "unknown_key", `Tenant "${tenant}" has no key "${name}".${hint}`);
      }
      await keys.catchUp();
      return key;
    });
  }

  return {
    async create(request, { caller }) {
      const tenant = administeredTenant(caller, request.tenant);
      const name = checked(safeName, "name", request.name);
      const role = checked(keyRole, "role", request.role.toLowerCase() || undefined);
      const expiresMs = checkedExpiry(request.expiresMs);
      refuseConfigured(tenant, name);
      const limits = withInherited(caller, parseLimits(request.limits));
      requireWithin(caller, limits);
      requireConfinable(role, limits);
      if (limits.plans) await plans.store.catchUp();
      requireListedNames(api, tenant, limits, caller.limits);
      const origin = { createdMs: Date.now(), createdBy: actorOf(caller), person: personFor(caller, request) };
      const key = ApiKey.create({ name, tenant, role, ...origin, expiresMs, limits: limitsToMessage(limits) });
      // A key that reaches all sessions learns nothing more by taking over a name.
      const needsNewName = !request.reuseName && confinedTo({ key: name, role, limits }) !== undefined;
      const startsTenant = tenant !== caller.tenant && !(await isTenant(api, tenant));
      const what = { action: "key create", target: name, tenant, role, limits: key.limits };
      const secret = await administer(context, caller, what, () => createKey(control, key, { needsNewName }));
      return { key, secret, startsTenant };
    },

    async setLimits(request, { caller }) {
      requireRole(caller, "admin");
      const limits = parseLimits(request.limits);
      return onKey(
        caller,
        request,
        { action: "key limit", limits: CallerLimits.create(request.limits) },
        async (name) => {
          requireWithin(caller, limits);
          await plans.store.catchUp();
          return changeKey(control, name, (key) => {
            refuseTaskKey(key);
            requireConfinable(key.role, limits);
            requireListedNames(api, key.tenant, limits, withInherited(caller, limitsFromMessage(key.limits)));
            return { ...key, limits: limitsToMessage(limits) };
          });
        },
      );
    },

    async rotate(request, { caller }) {
      const secret = newSecret();
      const renewed = (key: ApiKey) => {
        refuseTaskKey(key);
        // Whoever gets the new secret has all that the key may do.
        requireWithin(caller, limitsFromMessage(key.limits));
        const person = key.person && personFor(caller, request);
        return { ...key, person, expiresMs: checkedExpiry(request.expiresMs) || key.expiresMs };
      };
      const key = await onKey(caller, request, { action: "key rotate" }, (name) =>
        changeKey(control, name, renewed, secret),
      );
      return { key, secret, startsTenant: false };
    },

    revoke: (request, { caller }) =>
      onKey(caller, request, { action: "key revoke" }, (name) => revokeKey(control, name)),

    async list({ tenant: named, name }, { caller }) {
      const tenant = await listedTenant(api, caller, named);
      const isWanted = (key: ApiKey) => (!tenant || key.tenant === tenant) && (!name || key.name === name);
      const listed = [...configured(), ...(await keys.list())].filter(isWanted);
      const names = listed.flatMap(({ createdBy, person = "" }) => [nameInActor(createdBy), person]);
      return { keys: listed, people: Object.fromEntries(await context.callers.displayNames(names)) };
    },

    listAudit: async (request, { caller }) =>
      auditPage(context, await listedTenant(api, caller, request.tenant), request),
  };
}

/** Whoever is given a secret could keep it, so by default the key lasts only as long as that person's own access. */
function personFor(caller: Caller, { independent }: { independent: boolean }): string | undefined {
  return independent ? undefined : caller.person;
}

function checkedExpiry(expiresMs: number): number {
  if (expiresMs === 0 || (expiresMs > Date.now() && expiresMs <= LATEST_MS)) return expiresMs;
  throw invalid("A key's expiry must be a time in the future, in milliseconds since 1970.");
}

function refuseTaskKey({ name, task }: ApiKey): void {
  if (task) throw invalid(`Key "${name}" belongs to the running task ${task.id}, and can only be revoked.`);
}
