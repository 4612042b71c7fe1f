import { hash, randomBytes } from "node:crypto";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type ApiKey, KeyEvent } from "@turnpike/contracts/key";
import type { Control, Following, Topic } from "./control.ts";
import { FORMAT } from "./format.ts";

const KEYS: Topic<KeyEvent> = { name: "keys", codec: KeyEvent };
const PREFIX = "tpk_";

type KeyName = Pick<ApiKey, "tenant" | "name">;

const idOf = ({ tenant, name }: KeyName) => `${tenant}/${name}`;
const hasExpired = ({ expiresMs }: ApiKey) => expiresMs > 0 && expiresMs <= Date.now();
const validKeyOf = (event?: KeyEvent) =>
  event?.key && !event.revoked && !hasExpired(event.key) ? event.key : undefined;

/** A secret has 256 random bits, so a plain hash protects it. Looking one up is no slower for a near guess. */
export function digestOf(secret: string): string {
  return hash("sha256", secret, "base64");
}

/** Stores a key, and returns its secret, which is kept nowhere. Any service may call it. */
export async function createKey(control: Control, key: ApiKey): Promise<string> {
  const secret = PREFIX + randomBytes(32).toString("hex");
  const event = { format: FORMAT, key, digest: digestOf(secret), revoked: false };
  for (;;) {
    const last = await control.last(KEYS, idOf(key));
    if (validKeyOf(last?.event)) {
      throw new TurnpikeError("conflict", "key_exists", `Tenant "${key.tenant}" already has a key "${key.name}".`);
    }
    if (await control.append(KEYS, idOf(key), event, last?.sequence ?? 0)) return secret;
  }
}

/** Returns the key, or undefined if no valid one has that name. */
export async function revokeKey(control: Control, name: KeyName): Promise<ApiKey | undefined> {
  for (;;) {
    const last = await control.last(KEYS, idOf(name));
    const key = validKeyOf(last?.event);
    if (!last || !key) return undefined;
    if (await control.append(KEYS, idOf(name), { ...last.event, revoked: true }, last.sequence)) return key;
  }
}

/** The keys that were created at run time. It follows CONTROL only from the first time that one is asked for. */
export class KeyRing {
  readonly #control: Control;
  readonly #onError: (error: unknown) => void;
  readonly #byDigest = new Map<string, ApiKey>();
  #following: Promise<Following> | undefined;

  constructor(control: Control, onError: (error: unknown) => void) {
    this.#control = control;
    this.#onError = onError;
  }

  /** As this replica knows it now. */
  known(digest: string): ApiKey | undefined {
    const key = this.#byDigest.get(digest);
    return key && !hasExpired(key) ? key : undefined;
  }

  /** Also finds a key that another replica has only just created. */
  async find(secret: string): Promise<ApiKey | undefined> {
    if (!secret.startsWith(PREFIX)) return undefined;
    const digest = digestOf(secret);
    // While it is still reading the history, it holds keys whose revocation is yet to come.
    await this.#following;
    if (!this.known(digest)) await this.catchUp();
    return this.known(digest);
  }

  async list(): Promise<ApiKey[]> {
    await this.catchUp();
    return [...this.#byDigest.values()].filter((key) => !hasExpired(key));
  }

  async catchUp(): Promise<void> {
    this.#following ??= this.#control.follow(KEYS, this.#evolve, this.#onError).catch((error: unknown) => {
      this.#following = undefined;
      this.#byDigest.clear();
      throw error;
    });
    await (await this.#following).catchUp();
  }

  async close(): Promise<void> {
    await (await this.#following)?.stop();
  }

  readonly #evolve = (event: KeyEvent): void => {
    const key = validKeyOf(event);
    if (key) this.#byDigest.set(event.digest, key);
    else this.#byDigest.delete(event.digest);
  };
}
