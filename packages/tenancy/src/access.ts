// What a caller may reach within its tenant, beyond what its role says.

import { type Config, limitsOf } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { ownerOf, shortName } from "@turnpike/contracts/owned-name";
import type { Caller } from "./roles.ts";

type List = "agents" | "plans";
/** A chat has a tenant and no key, so only the tenant's lists apply to it. */
type Holder = Pick<Caller, "tenant"> & Partial<Pick<Caller, "limits">>;
type Settings = Pick<Config, "limits" | "tenants">;

/** The caller's name if it reaches only the sessions that it began. Undefined if it reaches all of its tenant's. */
export function confinedTo({ key, role, limits }: Pick<Caller, "key" | "role" | "limits">): string | undefined {
  return role === "user" && limits.sessions !== "tenant" ? key : undefined;
}

/** Guards what is made from the conversations of several callers. */
export function requireTenantWide(caller: Caller): void {
  if (confinedTo(caller) === undefined) return;
  const message = 'This holds other callers\' conversations, so it needs a viewer, an admin or sessions: "tenant".';
  throw new TurnpikeError("forbidden", "own_sessions_only", message);
}

/** The names that are on both the caller's list and its tenant's. Undefined if neither has a list. */
export function allowedNames(config: Settings, { tenant, limits }: Holder, list: List): string[] | undefined {
  const ofTenant = limitsOf(config, tenant)[list] ?? undefined;
  const own = limits?.[list];
  return own && ofTenant ? own.filter((name) => ofTenant.includes(name)) : (own ?? ofTenant);
}

/** An agent's own plan and workers come with the agent, so ask this only of what the caller itself names. */
export function mayUse(config: Settings, holder: Holder, list: List, name: string): boolean {
  return allowedNames(config, holder, list)?.includes(asListed(holder, name)) ?? true;
}

export function requireUse(config: Settings, holder: Holder, list: List, name: string): void {
  if (mayUse(config, holder, list, name)) return;
  const what = list === "agents" ? "agent" : "plan";
  const allowed = allowedNames(config, holder, list) ?? [];
  const offer = allowed.length > 0 ? `Your ${list}: ${allowed.slice(0, 20).join(", ")}.` : `You have no ${list}.`;
  const message = `You may not use the ${what} ${JSON.stringify(asListed(holder, name).slice(0, 200))}. ${offer}`;
  throw new TurnpikeError("forbidden", `${what}_not_allowed`, message);
}

/** A list has a tenant's own plan under its short name. */
function asListed({ tenant }: Holder, name: string): string {
  return ownerOf(name) === tenant ? shortName(name) : name;
}
