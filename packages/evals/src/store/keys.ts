// Cases and answers are encrypted, with one key for each session or user that they come from. Deleting a set or an old
// run leaves its bytes on disk, where no erasure can find them. Erasing the key makes those unreadable too, and takes one
// overwrite however many copies there are.
import { createHmac, randomBytes } from "node:crypto";
import type { EvalEncrypted } from "@turnpike/contracts/eval";
import { cipherOf, compareAndSet, newKey } from "@turnpike/nats";
import type { Records } from "./records.ts";
import { subjectOf } from "./subjects.ts";

export class SourceKey {
  readonly #secret: Uint8Array;
  readonly #id: string;

  constructor(secret: Uint8Array) {
    this.#secret = secret;
    this.#id = this.#derive("id", new Uint8Array()).toString("hex");
  }

  /** An id for some content. It outlives an erasure in runs and in the audit trail, so it must not confirm a guess. */
  idOf(content: Uint8Array, length: number): string {
    return this.#derive("content", content).toString("hex").slice(0, length);
  }

  encrypt(content: Uint8Array): EvalEncrypted {
    const nonce = randomBytes(16);
    return { keyId: this.#id, nonce, data: this.#crypt(nonce, content) };
  }

  /** Undefined if it was encrypted with another key, such as that of an erased session of the same name. */
  decrypt({ keyId, nonce, data }: EvalEncrypted): Uint8Array | undefined {
    return keyId === this.#id ? this.#crypt(nonce, data) : undefined;
  }

  /** `cipherOf` needs a new key for each message. */
  #crypt(nonce: Uint8Array, bytes: Uint8Array): Buffer {
    return cipherOf(this.#derive("cipher", nonce)).update(bytes);
  }

  #derive(purpose: "id" | "content" | "cipher", input: Uint8Array): Buffer {
    return createHmac("sha256", this.#secret).update(purpose).update(input).digest().subarray(0, 16);
  }
}

/** One tenant's keys. They are not cached, so that an erasure holds at once on every replica. */
export class Keys {
  readonly #records: Records;
  readonly #tenant: string;

  constructor(records: Records, tenant: string) {
    this.#records = records;
    this.#tenant = tenant;
  }

  async find(source: string): Promise<SourceKey | undefined> {
    const secret = await this.#records.newest("key", subjectOf(this.#tenant, "key", source));
    return secret && new SourceKey(secret);
  }

  async findOrCreate(source: string): Promise<SourceKey> {
    const fresh = newKey();
    const entry = this.#records.entry("key", subjectOf(this.#tenant, "key", source));
    const { previous } = await compareAndSet(entry, (stored) => (stored ? undefined : fresh));
    return new SourceKey(previous ?? fresh);
  }
}
