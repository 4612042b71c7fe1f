import { type CallerLimits, type Config, pickLimits } from "@turnpike/config";
import type { PersonRecord } from "@turnpike/contracts/person";
import type { KeyRing } from "./keys.ts";
import { limitsFromMessage, limitsToMessage, NO_LIMITS } from "./limits/caller-limits.ts";
import { PERSON_PREFIX, type People, SERVICE_PREFIX } from "./people.ts";
import { accessOf, displayNameOf } from "./person-access.ts";

export interface NamedLimits {
  /** As in `Caller.key`. */
  readonly name: string;
  readonly limits: CallerLimits;
}

/** Finds callers' limits by their names, for work that outlives the request that authenticated them. */
export class Callers {
  readonly #config: () => Config;
  readonly #keys: KeyRing;
  readonly #people: People;
  /** The limits that each service account had last, for the work that it began before the config dropped it. */
  readonly #ofServices = new Map<string, CallerLimits>();

  constructor(config: () => Config, keys: KeyRing, people: People) {
    this.#config = config;
    this.#keys = keys;
    this.#people = people;
  }

  /**
   * The limits of the caller whose `Caller.key` or `CallOrigin.key` is `name`. It answers at once for a caller that this
   * replica knows. A name that is empty or unknown has none.
   */
  limitsOf(tenant: string, name: string): CallerLimits | Promise<CallerLimits> {
    if (name === "") return NO_LIMITS;
    if (name.startsWith(SERVICE_PREFIX)) return this.#ofService(name);
    if (name.startsWith(PERSON_PREFIX)) {
      const person = this.#people.named(name);
      return person instanceof Promise ? person.then(this.#ofPerson) : this.#ofPerson(person);
    }
    const configured = this.#config().keys[name];
    if (configured?.tenant === tenant) return pickLimits(configured);
    const key = this.#keys.named({ tenant, name });
    if (key instanceof Promise) return key.then((found) => limitsFromMessage(found?.limits));
    return limitsFromMessage(key.limits);
  }

  /** The tenant's valid callers that have limits of their own. */
  async list(tenant: string): Promise<NamedLimits[]> {
    const { keys, serviceAccounts, signIn } = this.#config();
    const configured = Object.entries(keys).filter(([, key]) => key.tenant === tenant && limitsToMessage(key));
    const created = (await this.#keys.list()).filter(
      (key) => key.tenant === tenant && key.limits && keys[key.name]?.tenant !== tenant,
    );
    const services = Object.entries(serviceAccounts).filter(([, one]) => one.tenant === tenant && limitsToMessage(one));
    const people = (signIn ? await this.#people.list() : []).flatMap((person) => {
      const { rule, limits } = accessOf(signIn, person);
      return rule?.tenant === tenant && !person.blocked && limitsToMessage(limits) ? { name: person.name, limits } : [];
    });
    return [
      ...configured.map(([name, key]) => ({ name, limits: pickLimits(key) })),
      ...created.map(({ name, limits }) => ({ name, limits: limitsFromMessage(limits) })),
      ...services.map(([name, account]) => ({ name: SERVICE_PREFIX + name, limits: pickLimits(account) })),
      ...people,
    ];
  }

  /** What to show in place of each name that is a person's. Other names are shown as they are, and are left out. */
  async displayNames(names: Iterable<string>): Promise<Map<string, string>> {
    const wanted = new Set([...names].filter((name) => name.startsWith(PERSON_PREFIX)));
    const people = wanted.size > 0 ? await this.#people.list() : [];
    return new Map(people.filter(({ name }) => wanted.has(name)).map((one) => [one.name, displayNameOf(one)]));
  }

  readonly #ofPerson = (person: PersonRecord | undefined): CallerLimits =>
    person ? accessOf(this.#config().signIn, person).limits : NO_LIMITS;

  #ofService(name: string): CallerLimits {
    const account = this.#config().serviceAccounts[name.slice(SERVICE_PREFIX.length)];
    if (account) this.#ofServices.set(name, pickLimits(account));
    return this.#ofServices.get(name) ?? NO_LIMITS;
  }
}
