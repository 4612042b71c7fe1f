// What a person may do follows from their record and the config in force, so an edit of either applies at once.
import { type CallerLimits, type GroupRule, pickLimits, type SignInConfig } from "@turnpike/config";
import type { PersonRecord, SignInRecord } from "@turnpike/contracts/person";
import { limitsFromMessage } from "./limits/caller-limits.ts";

const DAY_MS = 86_400_000;

export interface PersonAccess {
  /** Undefined if no group gives access. The tenant and the limits are then the last that a group gave. */
  readonly rule: GroupRule | undefined;
  readonly tenant: string;
  readonly limits: CallerLimits;
}

export function ruleFor(config: SignInConfig | undefined, groups: readonly string[]): GroupRule | undefined {
  return config?.groups.find(({ group }) => groups.includes(group));
}

const accesses = new WeakMap<PersonRecord, { config: SignInConfig | undefined; access: PersonAccess }>();

/** The result is remembered, because every request and every model call asks for it. */
export function accessOf(config: SignInConfig | undefined, person: PersonRecord): PersonAccess {
  const known = accesses.get(person);
  if (known && known.config === config) return known.access;
  const rule = ruleFor(config, person.groups);
  const tenant = rule?.tenant ?? person.tenant;
  const ofGroup = rule ? pickLimits(rule) : limitsFromMessage(person.groupLimits);
  const own = limitsFromMessage(person.ownLimitsTenant === tenant ? person.ownLimits : undefined);
  const given = Object.entries(own).filter(([, limit]) => limit !== undefined);
  const access = { rule, tenant, limits: { ...ofGroup, ...Object.fromEntries(given) } };
  accesses.set(person, { config, access });
  return access;
}

export function displayNameOf({ email, fullName, subject, name }: PersonRecord): string {
  return email || fullName || subject || name;
}

export function endOf({ days }: SignInConfig, { startedMs }: SignInRecord): number {
  return startedMs + days * DAY_MS;
}
