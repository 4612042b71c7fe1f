import { hash } from "node:crypto";
import { lazy } from "@turnpike/concurrency";
import { PersonRecord, type SignInRecord } from "@turnpike/contracts/person";
import type { Control, FollowedTopic } from "@turnpike/event-store";
import { compareAndSet, FORMAT } from "@turnpike/nats";

const PEOPLE: FollowedTopic<PersonRecord> = { name: "people", codec: PersonRecord, compact: (all) => all.slice(-1) };

/** A key's name cannot hold a colon, so neither of these can be mistaken for a key. */
export const PERSON_PREFIX = "person:";
export const SERVICE_PREFIX = "service:";

/** A person's name as a caller. An e-mail address would not do, since it can change or be given to somebody else. */
export function personName(issuer: string, subject: string): string {
  return PERSON_PREFIX + hash("sha256", JSON.stringify([issuer, subject])).slice(0, 32);
}

export interface SignedIn {
  readonly person: PersonRecord;
  readonly signIn: SignInRecord;
}

/** The people who have ever signed in. It starts to follow CONTROL only when one is first looked up. */
export class People {
  readonly #control: Control;
  readonly #onError: (error: unknown) => void;
  readonly #byName = new Map<string, PersonRecord>();
  readonly #byDigest = new Map<string, SignedIn>();
  #hasReadHistory = false;
  readonly #following = lazy(() => this.#control.follow(PEOPLE, this.#evolve, this.#onError));

  constructor(control: Control, onError: (error: unknown) => void) {
    this.#control = control;
    this.#onError = onError;
  }

  /** It answers at once for a person whom this replica knows. */
  named(name: string): PersonRecord | Promise<PersonRecord | undefined> {
    return this.known(name) ?? this.catchUp().then(() => this.known(name));
  }

  /** Looks a person up in this replica's memory, without catching up first. */
  known(name: string): PersonRecord | undefined {
    return this.#hasReadHistory ? this.#byName.get(name) : undefined;
  }

  /** Looks a sign-in up in this replica's memory, without catching up first. */
  signedIn(digest: string): SignedIn | undefined {
    return this.#hasReadHistory ? this.#byDigest.get(digest) : undefined;
  }

  async list(): Promise<PersonRecord[]> {
    await this.catchUp();
    return [...this.#byName.values()];
  }

  /**
   * Changes a person's record by compare-and-set, and returns it once this replica knows it. `change` gets an empty
   * record for a new person, and returns the fields that change, or undefined to write nothing.
   */
  async update(
    name: string,
    change: (person: PersonRecord) => Partial<PersonRecord> | undefined,
  ): Promise<PersonRecord> {
    const empty = PersonRecord.create({ name });
    const { written, previous } = await compareAndSet(this.#control.entry(PEOPLE, name), (last = empty) => {
      const fields = change(last);
      return fields && { ...last, ...fields, format: FORMAT };
    });
    await this.catchUp();
    return written ?? previous ?? empty;
  }

  /**
   * Ends a person's sign-ins, and overwrites all that says who they are. A record without that stays, so that a block
   * still holds, and so do the limits of work that they began.
   */
  async erase(name: string): Promise<PersonRecord> {
    const empty = PersonRecord.create({ name });
    const { written = empty, revision } = await compareAndSet(this.#control.entry(PEOPLE, name), (last = empty) => {
      const { tenant, groupLimits, ownLimits, ownLimitsTenant, blocked } = last;
      return { ...empty, format: FORMAT, tenant, groupLimits, ownLimits, ownLimitsTenant, blocked };
    });
    await this.#control.erase(PEOPLE, name, revision - 1);
    await this.catchUp();
    return written;
  }

  async catchUp(): Promise<void> {
    await (await this.#following()).catchUp();
    this.#hasReadHistory = true;
  }

  async close(): Promise<void> {
    // If the first load fails, there is nothing to stop, and its caller gets the error.
    await (await this.#following.peek()?.catch(() => undefined))?.stop();
  }

  readonly #evolve = (person: PersonRecord): void => {
    for (const { digest } of this.#byName.get(person.name)?.signIns ?? []) this.#byDigest.delete(digest);
    for (const signIn of person.signIns) this.#byDigest.set(signIn.digest, { person, signIn });
    this.#byName.set(person.name, person);
  };
}
