import { hash, randomBytes } from "node:crypto";
import { lazy } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type ApiKey, KeyEvent } from "@turnpike/contracts/key";
import type { Control, FollowedTopic } from "@turnpike/event-store";
import { BASE_FORMAT, compareAndSet, FORMAT } from "@turnpike/nats";

const KEYS: FollowedTopic<KeyEvent> = {
  name: "keys",
  codec: KeyEvent,
  // An expired key stays unless it is a task's, because it may only seem expired to a clock that is ahead.
  // A revoked key stays if it has limits, because they still hold for the work that it began.
  compact: (events) =>
    events.slice(-1).filter(({ key, revoked }) => key?.limits || (!revoked && !(key?.task && hasExpired(key)))),
};
const PREFIX = "tpk_";

type KeyName = Pick<ApiKey, "tenant" | "name">;

const idOf = ({ tenant, name }: KeyName) => `${tenant}/${name}`;
const hasExpired = ({ expiresMs }: ApiKey) => expiresMs > 0 && expiresMs <= Date.now();
const validKeyOf = (event?: KeyEvent) =>
  event?.key && !event.revoked && !hasExpired(event.key) ? event.key : undefined;

/**
 * A secret has 256 random bits, so a plain hash is enough to protect it. Keys are looked up by digest, so timing does
 * not reveal how close a guess was.
 */
export function digestOf(secret: string): string {
  return hash("sha256", secret, "base64");
}

export function newSecret(): string {
  return PREFIX + randomBytes(32).toString("hex");
}

function eventOf(key: ApiKey, digest: string): KeyEvent {
  // A replica that does not know of limits or people must refuse the key, and not take it as unrestricted.
  return { format: key.limits || key.person ? FORMAT : BASE_FORMAT, key, digest, revoked: false };
}

/** Stores a key, and returns its secret, which is kept nowhere. Any service may call it. */
export async function createKey(control: Control, key: ApiKey, { needsNewName = false } = {}): Promise<string> {
  const secret = newSecret();
  const event = eventOf(key, digestOf(secret));
  await compareAndSet(control.entry(KEYS, idOf(key)), (last) => {
    if (validKeyOf(last)) {
      throw new TurnpikeError("conflict", "key_exists", `Tenant "${key.tenant}" already has a key "${key.name}".`);
    }
    if (!last || !needsNewName) return event;
    const message =
      `An earlier key was named "${key.name}", and this one would get its sessions, memories and spending. ` +
      "Choose another name. For the same holder, ask to reuse the name (--reuse-name).";
    throw new TurnpikeError("conflict", "key_name_used", message);
  });
  return secret;
}

/** Changes a key, and its secret if one is given. Returns the changed key, or undefined if no valid one has that name. */
export async function changeKey(
  control: Control,
  name: KeyName,
  change: (key: ApiKey) => ApiKey,
  secret?: string,
): Promise<ApiKey | undefined> {
  const { written } = await compareAndSet(control.entry(KEYS, idOf(name)), (last) => {
    const key = validKeyOf(last);
    return last && key && eventOf(change(key), secret ? digestOf(secret) : last.digest);
  });
  return written?.key;
}

/** Returns the key, or undefined if no valid one has that name. */
export async function revokeKey(control: Control, name: KeyName): Promise<ApiKey | undefined> {
  const { written } = await compareAndSet(control.entry(KEYS, idOf(name)), (last) =>
    last && validKeyOf(last) ? { ...last, revoked: true } : undefined,
  );
  return written?.key;
}

/** The API keys that were created at run time. It starts to follow CONTROL only when a key is first looked up. */
export class KeyRing {
  readonly #control: Control;
  readonly #onError: (error: unknown) => void;
  readonly #byDigest = new Map<string, ApiKey>();
  /** The digest of each key in the map above, by `idOf`. */
  readonly #digests = new Map<string, string>();
  /** The last key of each name that has limits and has been revoked, by `idOf`. */
  readonly #revoked = new Map<string, ApiKey>();
  #hasReadHistory = false;
  readonly #following = lazy(() =>
    this.#control.follow(KEYS, this.#evolve, this.#onError).catch((error: unknown) => {
      // If only part of the history was read, the map may hold keys that the unread part revokes.
      this.#byDigest.clear();
      this.#digests.clear();
      this.#revoked.clear();
      throw error;
    }),
  );

  constructor(control: Control, onError: (error: unknown) => void) {
    this.#control = control;
    this.#onError = onError;
  }

  /** Looks a key up in this replica's memory, without catching up first. */
  known(digest: string): ApiKey | undefined {
    const key = this.#byDigest.get(digest);
    return key && !hasExpired(key) ? key : undefined;
  }

  /** Looks a key up by its secret. Unlike `known`, it also finds a key that another replica has only just created. */
  async find(secret: string): Promise<ApiKey | undefined> {
    if (!secret.startsWith(PREFIX)) return undefined;
    const digest = digestOf(secret);
    // Wait until the history has been read. Until then, the map may hold keys that a later event revokes.
    await this.#following.peek();
    if (!this.known(digest)) await this.catchUp();
    return this.known(digest);
  }

  /**
   * The newest key of a name, even if it has expired, or has limits and has been revoked. It answers at once for a key
   * that this replica knows.
   */
  named(name: KeyName): ApiKey | Promise<ApiKey | undefined> {
    const id = idOf(name);
    const known = () => this.#byDigest.get(this.#digests.get(id) ?? "") ?? this.#revoked.get(id);
    return (this.#hasReadHistory ? known() : undefined) ?? this.catchUp().then(known);
  }

  async list(): Promise<ApiKey[]> {
    await this.catchUp();
    return [...this.#byDigest.values()].filter((key) => !hasExpired(key));
  }

  async catchUp(): Promise<void> {
    await (await this.#following()).catchUp();
    this.#hasReadHistory = true;
  }

  async close(): Promise<void> {
    // If the first load fails, there is nothing to stop, and its caller gets the error.
    await (await this.#following.peek()?.catch(() => undefined))?.stop();
  }

  /** Expiry is checked at each use and not here, so that a key works again once a clock that was ahead is put right. */
  readonly #evolve = ({ key, digest, revoked }: KeyEvent): void => {
    if (!key) return;
    const id = idOf(key);
    this.#byDigest.delete(this.#digests.get(id) ?? "");
    this.#digests.delete(id);
    if (revoked && key.limits) this.#revoked.set(id, key);
    else this.#revoked.delete(id);
    if (revoked) return;
    this.#byDigest.set(digest, key);
    this.#digests.set(id, digest);
  };
}
