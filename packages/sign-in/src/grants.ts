import { setTimeout as sleep } from "node:timers/promises";
import { lazy } from "@turnpike/concurrency";
import { MAX_SIGN_IN_DAYS, type SignInConfig } from "@turnpike/config";
import { encode } from "@turnpike/contracts/codec";
import { PersonRecord, ProviderGrant } from "@turnpike/contracts/person";
import { compareAndSet, openEntries, retryDuringOutage } from "@turnpike/nats";
import type { ServiceContext } from "@turnpike/service-kit";
import { limitsToMessage, ruleFor } from "@turnpike/tenancy";
import type { Identity } from "./claims.ts";
import { providerUnavailable } from "./errors.ts";
import { CLAIM_MS, PAUSE_MS, statusOf } from "./grant-status.ts";
import { describeFailure } from "./provider.ts";
import { settingsOf } from "./settings.ts";

/** How often a replica looks whether another has finished asking the provider. */
const POLL_MS = 100;
const NO_GRANT = ProviderGrant.create();

/**
 * Keeps asking the identity provider whether the people who use Turnpike are still there, and in which groups. Each
 * person has one refresh token, which all their browsers and terminals rely on. A provider may take a second use of a
 * token for theft, so a replica claims the token before it uses it.
 */
export class Grants {
  readonly #context: ServiceContext;
  readonly #entries = lazy(() =>
    openEntries(this.#context.bus.nats, "PROVIDER_GRANTS", MAX_SIGN_IN_DAYS * 86_400_000, ProviderGrant),
  );
  /** Each person's grant as this replica last saw it. */
  readonly #known = new Map<string, ProviderGrant>();
  readonly #checking = new Map<string, Promise<void>>();

  constructor(context: ServiceContext) {
    this.#context = context;
  }

  /** Starts a check if one is due. Returns it only if the person's request must wait for it. */
  checkIfDue(name: string): Promise<void> | undefined {
    const { isDue, isGood } = this.#status(this.#known.get(name));
    let checking = this.#checking.get(name);
    // Before somebody is refused, the stored grant is read again, since another replica may know better.
    if ((isDue || !isGood) && !checking) {
      checking = this.#check(name, false)
        .catch((err: unknown) => {
          this.#context.logger.warn({ err, person: name }, "a person could not be checked");
          this.#known.set(name, { ...(this.#known.get(name) ?? NO_GRANT), pausedUntilMs: Date.now() + PAUSE_MS });
        })
        .finally(() => this.#checking.delete(name));
      this.#checking.set(name, checking);
    }
    return isGood ? undefined : checking;
  }

  /** Throws `refusal` if the provider has refused the person, and an outage if it has not confirmed them for too long. */
  requireConfirmed(name: string, refusal: () => Error): void {
    const grant = this.#known.get(name);
    const { isDue, isInGrace } = this.#status(grant);
    // An open stream makes no further request, so it has to start the checks itself.
    if (isDue) void this.checkIfDue(name);
    if (grant?.refused) throw refusal();
    if (isInGrace) return;
    throw providerUnavailable(
      "The identity provider cannot be asked whether you still have access. Try again shortly.",
    );
  }

  /** Stores the grant of a new sign-in. */
  async replace(name: string, refreshToken: string | undefined): Promise<void> {
    // If the provider has revoked the earlier grant, the new one must not bring the earlier sign-ins back to life.
    if ((await this.#context.people.named(name))?.signIns.length) await this.#check(name, true);
    const grant = { ...NO_GRANT, sealedRefreshToken: this.#seal(name, refreshToken), confirmedMs: Date.now() };
    await compareAndSet(await this.#entry(name), () => grant);
    this.#known.set(name, grant);
  }

  /** Asks the provider, or takes the answer that another replica gets. */
  async #check(name: string, isForced: boolean): Promise<void> {
    const entry = await this.#entry(name);
    for (;;) {
      const { written, previous = NO_GRANT } = await compareAndSet(entry, (grant = NO_GRANT) => {
        const { isDue, isClaimed } = this.#status(grant);
        return (isDue || isForced) && !isClaimed ? { ...grant, claimedUntilMs: Date.now() + CLAIM_MS } : undefined;
      });
      // The replica that stored the grant may have changed the person's record first.
      await this.#context.people.catchUp();
      if (written) return this.#ask(name, written);
      this.#known.set(name, previous);
      if (!isForced && !this.#status(previous).isDue) return;
      await sleep(POLL_MS);
    }
  }

  async #ask(name: string, claimed: ProviderGrant): Promise<void> {
    const { people, logger } = this.#context;
    const { config, sealer, provider } = settingsOf(this.#context);
    const person = (await people.named(name)) as PersonRecord;
    const entry = await this.#entry(name);
    const save = async (fields: Partial<ProviderGrant>) => {
      const ifStillClaimed = (grant = NO_GRANT) =>
        grant.claimedUntilMs === claimed.claimedUntilMs ? { ...grant, ...fields } : undefined;
      const { written, previous } = await retryDuringOutage(() => compareAndSet(entry, ifStillClaimed));
      this.#known.set(name, written ?? previous ?? NO_GRANT);
    };
    const pause = () => save({ claimedUntilMs: 0, pausedUntilMs: Date.now() + PAUSE_MS });

    const stored = sealer.open("provider's refresh token", claimed.sealedRefreshToken);
    const token = stored?.person === name ? stored.token : undefined;
    if (!token && this.#status(claimed).isInGrace) return pause();
    const askedMs = Date.now();
    let identity: Identity | undefined;
    try {
      const tokens = token ? await provider.refresh(token) : undefined;
      if (tokens?.refresh_token) await save({ sealedRefreshToken: this.#seal(name, tokens.refresh_token) });
      identity = tokens && (await provider.identify(tokens, person.subject));
    } catch (error) {
      logger.warn({ person: name, cause: describeFailure(error) }, "the identity provider could not be asked");
      return pause();
    }
    if (identity) {
      const confirmed = identity;
      await people.update(name, (last) => {
        const fields = fieldsOf(config, confirmed, last);
        const isSame = Buffer.compare(encode(PersonRecord, { ...last, ...fields }), encode(PersonRecord, last)) === 0;
        // Somebody who has been erased meanwhile has no subject, and must stay erased.
        return isSame || !last.subject ? undefined : fields;
      });
      return save({ confirmedMs: askedMs, claimedUntilMs: 0, pausedUntilMs: 0 });
    }
    // A sign-in that has begun since the claim has a grant of its own, and stays.
    const ended = new Set(person.signIns.map(({ digest }) => digest));
    await people.update(name, (last) => {
      const signIns = last.signIns.filter(({ digest }) => !ended.has(digest));
      // Without groups, somebody whom the provider has refused is listed as having no access.
      if (token && signIns.length === 0) return { signIns, groups: [] };
      return ended.size > 0 ? { signIns } : undefined;
    });
    logger.warn({ person: name }, "the identity provider no longer confirms a person, who is signed out");
    await save({ ...NO_GRANT, refused: true });
  }

  #status(grant = NO_GRANT) {
    return statusOf(grant, settingsOf(this.#context).config, Date.now());
  }

  #seal(person: string, token: string | undefined): string {
    return token ? settingsOf(this.#context).sealer.seal("provider's refresh token", { person, token }) : "";
  }

  async #entry(name: string) {
    return (await this.#entries())(name.replace(":", "."));
  }
}

/** The fields of a person's record that follow from what the provider says. */
export function fieldsOf(config: SignInConfig, identity: Identity, last: PersonRecord): Partial<PersonRecord> {
  const { groups, fullName, email } = identity;
  const rule = ruleFor(config, groups) ?? ruleFor(config, last.groups);
  const granted = rule && { tenant: rule.tenant, groupLimits: limitsToMessage(rule) };
  return { groups, fullName: fullName || last.fullName, email: email || last.email, ...granted };
}
