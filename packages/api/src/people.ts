import type { Config } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Budget } from "@turnpike/contracts/key";
import { CallerLimits } from "@turnpike/contracts/key";
import type { PersonRecord } from "@turnpike/contracts/person";
import type { Person, PersonRequest, PersonServiceDefinition } from "@turnpike/contracts/person_service";
import { type ApiCall, type Handlers, invalid } from "@turnpike/service-kit";
import {
  accessOf,
  type Caller,
  displayNameOf,
  endOf,
  limitsToMessage,
  parseLimits,
  requireRole,
  requireWithin,
} from "@turnpike/tenancy";
import { listedTenant } from "./administered-tenant.ts";
import { type AdminAction, administer } from "./audit.ts";
import type { ApiContext } from "./context.ts";
import { requireConfinable, requireListedNames } from "./granted-limits.ts";
import { personNamed } from "./person-named.ts";

export function personHandlers(api: ApiContext): Handlers<PersonServiceDefinition> {
  const { context } = api;
  const { people, config } = context;
  const tenantOf = (person: PersonRecord) => accessOf(config().signIn, person).tenant;

  /** Another tenant's person is as unknown as one who does not exist, except to the operator. */
  async function find(caller: Caller, name: string): Promise<PersonRecord> {
    requireRole(caller, "admin");
    if (name === "") throw invalid("Give a person's name or e-mail address.");
    const person = await personNamed(context, caller.tenant === "default" ? undefined : caller.tenant, name);
    if (!person) throw new TurnpikeError("not_found", "unknown_person", `Nobody has signed in as "${name}".`);
    return person;
  }

  async function onRecord(
    caller: Caller,
    person: PersonRecord,
    what: Pick<AdminAction, "action" | "limits">,
    take: () => Promise<PersonRecord>,
  ) {
    const action = { ...what, target: person.name, tenant: tenantOf(person) };
    return viewOf(config(), await administer(context, caller, action, take));
  }

  const changing =
    (action: string, fields: Partial<PersonRecord>) =>
    async ({ name }: PersonRequest, { caller }: ApiCall) => {
      const person = await find(caller, name);
      return onRecord(caller, person, { action }, () => people.update(person.name, () => fields));
    };

  return {
    async list(request, { caller }) {
      const tenant = await listedTenant(api, caller, request.tenant);
      const listed = (await people.list()).filter((person) => !tenant || tenantOf(person) === tenant);
      const views = listed.map((person) => viewOf(config(), person));
      return { people: views.sort((one, other) => one.displayName.localeCompare(other.displayName)) };
    },

    async setLimits({ name, limits }, { caller }) {
      const person = await find(caller, name);
      const { rule, tenant, limits: before } = accessOf(config().signIn, person);
      const wanted = parseLimits(
        limits && { ...limits, budget: limits.budget && completed(limits.budget, rule?.budget) },
      );
      requireConfinable(rule?.role ?? "user", wanted);
      if (wanted.plans) await api.plans.store.catchUp();
      requireListedNames(api, tenant, wanted, before);
      const fields = { ownLimits: limitsToMessage(wanted), ownLimitsTenant: tenant };
      requireWithin(caller, accessOf(config().signIn, { ...person, ...fields }).limits);
      const what = { action: "person limit", limits: CallerLimits.create(fields.ownLimits) };
      return onRecord(caller, person, what, () => people.update(person.name, () => fields));
    },

    signOut: changing("person sign-out", { signIns: [] }),
    block: changing("person block", { blocked: true, signIns: [] }),
    unblock: changing("person unblock", { blocked: false }),

    async erase({ name }, { caller }) {
      const person = await find(caller, name);
      return onRecord(caller, person, { action: "person erase" }, () => people.erase(person.name));
    },
  };
}

/** A person's budget takes the place of the group's as a whole, so what it leaves out is copied from there. */
function completed(own: Budget, ofGroup: Budget | undefined): Budget {
  const { usd = ofGroup?.usd, tokens = ofGroup?.tokens, warnAt = ofGroup?.warnAt } = own;
  return { usd, tokens, warnAt, per: own.per || (ofGroup?.per ?? "") };
}

function viewOf({ signIn: config }: Config, person: PersonRecord): Person {
  const { name, fullName, email, issuer, subject, groups, blocked, lastSignInMs } = person;
  const { rule, tenant, limits } = accessOf(config, person);
  return {
    ...{ name, fullName, email, issuer, subject, groups, blocked, lastSignInMs, tenant },
    displayName: displayNameOf(person),
    group: rule?.group ?? "",
    role: rule?.role ?? "",
    limits: limitsToMessage(limits),
    ownLimits: person.ownLimitsTenant === tenant ? person.ownLimits : undefined,
    signIns: person.signIns.filter((signIn) => config && endOf(config, signIn) > Date.now()).length,
  };
}
