import { randomBytes } from "node:crypto";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { PersonRecord } from "@turnpike/contracts/person";
import type { ServiceContext } from "@turnpike/service-kit";
import { accessOf, audited, type Caller, digestOf, endOf, personName, ruleFor, watchedCaller } from "@turnpike/tenancy";
import type { Identity } from "./claims.ts";
import { keySuspended, signedOut, tokenExpired } from "./errors.ts";
import { fieldsOf, Grants } from "./grants.ts";
import { settingsOf } from "./settings.ts";

/** One more sign-in ends the person's oldest. */
const MAX_SIGN_INS = 50;
const MAX_GROUPS_SHOWN = 10;

/** Starts, checks and ends people's sign-ins. Each has a random secret, of which only the digest is stored. */
export class SignIns {
  readonly #context: ServiceContext;
  readonly #grants: Grants;

  constructor(context: ServiceContext) {
    this.#context = context;
    this.#grants = new Grants(context);
  }

  /** Signs in a browser whose person the provider has just confirmed, and returns the sign-in's secret. */
  async startInConsole(identity: Identity, refreshToken: string | undefined): Promise<string> {
    const { people, logger } = this.#context;
    const { config } = settingsOf(this.#context);
    const { subject, groups, whyNoGroups } = identity;
    const name = personName(config.issuer, subject);
    const known = await people.named(name);
    const rule = ruleFor(config, groups);
    if (known?.blocked || !rule) {
      const refusal = known?.blocked ? blocked() : noGroup(groups, whyNoGroups);
      logger.warn({ subject, code: refusal.code, groups: groups.slice(0, MAX_GROUPS_SHOWN) }, "a sign-in was refused");
      // Nothing is stored of a stranger, but a known person's other sign-ins must learn of their groups too.
      if (!known) throw refusal;
      return this.#onRecord({ key: name, tenant: accessOf(config, known).tenant }, "console", async () => {
        if (!rule && ruleFor(config, known.groups))
          await people.update(name, (last) => fieldsOf(config, identity, last));
        throw refusal;
      });
    }
    if (!refreshToken) {
      logger.warn("The identity provider gave no refresh token, so the sign-in ends after signIn.graceMinutes.");
    }
    await this.#grants.replace(name, refreshToken);
    return this.#start({ key: name, tenant: rule.tenant }, "console", (last) => {
      if (last.blocked) throw blocked();
      return { ...fieldsOf(config, identity, last), issuer: config.issuer, subject };
    });
  }

  /** Signs in a terminal that a console's sign-in has approved, and returns the new sign-in's secret. */
  async startInTerminal(approverDigest: string): Promise<string> {
    return this.#start(await this.callerOf(approverDigest), "terminal", ({ signIns }) => {
      if (!signIns.some(({ digest }) => digest === approverDigest)) throw signedOut();
      return {};
    });
  }

  /** The caller of a sign-in, whose token, if it came in one, lasts until `expiresMs`. */
  async callerOf(digest: string, expiresMs = Infinity): Promise<Caller> {
    const { people } = this.#context;
    if (!people.signedIn(digest)) await people.catchUp();
    const { name } = this.#personOf(digest, expiresMs);
    await this.#grants.checkIfDue(name);
    return watchedCaller(() => {
      const person = this.#personOf(digest, expiresMs);
      this.#grants.requireConfirmed(name, signedOut);
      const { rule, tenant, limits } = accessOf(settingsOf(this.#context).config, person);
      if (!rule) throw noGroup(person.groups);
      return { key: name, tenant, role: rule.role, limits, person: name };
    });
  }

  /** For a key of `tenant` that depends on a person: returns a function that throws unless they still administer it. */
  async adminCheck(name: string, tenant: string): Promise<() => void> {
    const { people } = this.#context;
    const canBeAsked = (person?: PersonRecord): person is PersonRecord => !!person?.subject && !person.blocked;
    if (canBeAsked(await people.named(name))) await this.#grants.checkIfDue(name);
    return () => {
      const person = people.known(name);
      if (!canBeAsked(person)) throw keySuspended();
      this.#grants.requireConfirmed(name, keySuspended);
      const { rule } = accessOf(settingsOf(this.#context).config, person);
      if (rule?.role !== "admin" || (rule.tenant !== tenant && rule.tenant !== "default")) throw keySuspended();
    };
  }

  /** When a sign-in that this replica knows ends at the latest. */
  endOf(digest: string): number {
    const { signIn } = this.#context.people.signedIn(digest) ?? {};
    return signIn ? endOf(settingsOf(this.#context).config, signIn) : 0;
  }

  async end(digest: string): Promise<void> {
    const { people } = this.#context;
    await people.catchUp();
    const { person } = people.signedIn(digest) ?? {};
    if (!person) return;
    await people.update(person.name, ({ signIns }) => ({ signIns: signIns.filter((one) => one.digest !== digest) }));
  }

  #personOf(digest: string, expiresMs: number): PersonRecord {
    const { person } = this.#context.people.signedIn(digest) ?? {};
    const nowMs = Date.now();
    if (!person || this.endOf(digest) <= nowMs) throw signedOut();
    if (expiresMs <= nowMs) throw tokenExpired();
    return person;
  }

  async #start(
    person: Pick<Caller, "key" | "tenant">,
    client: string,
    change: (person: PersonRecord) => Partial<PersonRecord>,
  ): Promise<string> {
    const { people } = this.#context;
    const { config } = settingsOf(this.#context);
    const secret = randomBytes(32).toString("base64url");
    const startedMs = Date.now();
    await this.#onRecord(person, client, () =>
      people.update(person.key, (last) => {
        const earlier = last.signIns.filter((signIn) => endOf(config, signIn) > startedMs);
        const signIns = [...earlier, { digest: digestOf(secret), client, startedMs }].slice(-MAX_SIGN_INS);
        return { ...change(last), signIns, lastSignInMs: startedMs };
      }),
    );
    return secret;
  }

  #onRecord<Result>({ key, tenant }: Pick<Caller, "key" | "tenant">, client: string, take: () => Promise<Result>) {
    const action = { tenant, actor: `${tenant}/${key}`, action: "login", target: client };
    return audited(this.#context.bus.control, action, take);
  }
}

function blocked(): TurnpikeError {
  return new TurnpikeError("forbidden", "person_blocked", "An admin of Turnpike has blocked you.");
}

function noGroup(groups: readonly string[], whyNoGroups = "you are in no group"): TurnpikeError {
  const shown = groups.slice(0, MAX_GROUPS_SHOWN).map((group) => JSON.stringify(group.slice(0, 100)));
  const more = groups.length > shown.length ? ` and ${groups.length - shown.length} more` : "";
  const why = groups.length > 0 ? `signIn.groups has no rule for your groups: ${shown.join(", ")}${more}` : whyNoGroups;
  return new TurnpikeError("forbidden", "no_group", `You have no access, because ${why}. Ask Turnpike's operator.`);
}
