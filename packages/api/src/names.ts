// Checks of the names that requests filter by. Without them, a misspelt name would give an empty result that looks true.
import { type ChatAccount, type Config, unknownName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { ListSessionsRequest } from "@turnpike/contracts/session_view";
import { ListTasksRequest } from "@turnpike/contracts/task_service";
import { GetUsageRequest } from "@turnpike/contracts/tenant";
import { nextIn, scopeKey, sessionKind } from "@turnpike/event-store";
import { requireOwnSession, unknownSession } from "@turnpike/hosted-sessions";
import { invalid } from "@turnpike/service-kit";
import { type Caller, mayUse, readAudit } from "@turnpike/tenancy";
import type { ZodType } from "zod";
import type { ApiContext } from "./context.ts";
import { personNamed } from "./person-named.ts";
import { reachOf } from "./reach.ts";

/** The filters that a list can have. An empty one selects everything. */
interface Filters {
  readonly agent?: string | undefined;
  readonly worker?: string | undefined;
  readonly sessionId?: string | undefined;
}

/** Throws unless each filter names something that the config has, or that the caller can see was used before it was removed. */
export async function requireKnown(api: ApiContext, caller: Caller, filters: Filters): Promise<void> {
  const { tenant } = caller;
  const { context, projections } = api;
  const { workers } = context.config();
  const { agent, worker, sessionId } = filters;
  if (agent && !context.agents.find(tenant, agent)) {
    const { sessions } = await projections.list(reachOf(caller), ListSessionsRequest.create({ agent, limit: 1 }));
    if (sessions.length === 0)
      throw unknown(
        "agent",
        agent,
        context.agents
          .list(tenant)
          .map(({ id }) => id)
          .filter((id) => mayUse(context.config(), caller, "agents", id)),
      );
  }
  if (worker && !workers[worker]) {
    const { tasks } = await projections.tasks(reachOf(caller), ListTasksRequest.create({ worker, limit: 1 }));
    if (tasks.length === 0) throw unknown("worker", worker, Object.keys(workers));
  }
  if (!sessionId) return;
  await requireOwnSession(context.bus, caller, sessionId);
  if (!(await sessionKind(context.bus, { tenant, sessionId }))) throw unknownSession(sessionId);
}

/** Whether the config or a key names the tenant. One whose keys have gone is still known by its audit trail, its sessions or its ledger. */
export async function isTenant(api: ApiContext, tenant: string): Promise<boolean> {
  const { context } = api;
  const { control, nats } = context.bus;
  if (tenantsIn(context.config()).includes(tenant) || (await readAudit(control, tenant, 1)).length > 0) return true;
  if (await nextIn(nats, scopeKey({ tenant }) as string, 0)) return true;
  return (await knownTenants(api)).includes(tenant);
}

/** The error lists tenants, so call this only for the operator. */
export async function requireTenant(api: ApiContext, tenant: string): Promise<void> {
  if (!(await isTenant(api, tenant))) throw unknown("tenant", tenant, await knownTenants(api));
}

/** The tenants that the config or a valid key names. */
export async function knownTenants({ context, keys }: ApiContext): Promise<string[]> {
  return [...new Set([...tenantsIn(context.config()), ...(await keys.list()).map((key) => key.tenant)])];
}

/**
 * The name of the caller that a request means: a key, a person by e-mail address, or any caller that has limits or has
 * made a call. Without a tenant, any tenant's will do.
 */
export async function callerNamed(api: ApiContext, tenant: string | undefined, name: string): Promise<string> {
  const { context, keys, projections } = api;
  const person = name.includes("@") ? await personNamed(context, tenant, name) : undefined;
  if (person) return person.name;
  const configured = Object.entries(context.config().keys).map(([name, { tenant }]) => ({ name, tenant }));
  const ofTenant = [...configured, ...(await keys.list())].filter((key) => (tenant ?? key.tenant) === key.tenant);
  const limited = tenant === undefined ? [] : await context.callers.list(tenant);
  if ([...ofTenant, ...limited].some((one) => one.name === name)) return name;
  const { rows } = await projections.usage(tenant, GetUsageRequest.create({ by: ["key"], key: name }));
  if (rows.length > 0) return name;
  const message = `No key, and no person or service with limits or calls, is named ${JSON.stringify(name.slice(0, 80))}.`;
  throw new TurnpikeError("not_found", "unknown_key", message);
}

function tenantsIn({ keys, signIn, serviceAccounts, tenants, channels }: Config): string[] {
  const accounts = Object.values(channels).flatMap((ofChannel) => Object.values<ChatAccount>(ofChannel));
  const callers = [...Object.values(keys), ...(signIn?.groups ?? []), ...Object.values(serviceAccounts), ...accounts];
  return [...Object.keys(tenants), ...callers.map(({ tenant }) => tenant)];
}

export function unknown(what: string, name: string, known: readonly string[]): TurnpikeError {
  return new TurnpikeError("not_found", `unknown_${what}`, unknownName(what, name, known));
}

export function checked<Value>(schema: ZodType<Value>, what: string, value: string | undefined): Value {
  const { data, error } = schema.safeParse(value);
  if (error) throw invalid(`Bad ${what}: ${error.issues[0]?.message}.`);
  return data;
}
