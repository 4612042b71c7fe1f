import { randomUUID } from "node:crypto";
import { type ObjectStore, Objm, setSha256Backend } from "@nats-io/obj";
import { headers, type MsgHdrs } from "@nats-io/transport-node";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type Address, addressKey } from "./address.ts";
import { crypt, newKey } from "./cipher.ts";
import { walk } from "./scan.ts";
import type { Removal } from "./shred.ts";
import { ensureReplicas, type Nats } from "./streams.ts";
import type { StoreOptions } from "./wire.ts";

/** Half of the smallest `max_payload` that servers ship with. */
const INLINE_LIMIT_BYTES = 512 * 1024;
/** How the object store lays a bucket out. */
const [STREAM, NAMES, CHUNKS] = ["OBJ_BLOBS", "$O.BLOBS.M.", "$O.BLOBS.C."];
const [BLOB_HEADER, KEY_HEADER] = ["Turnpike-Blob", "Turnpike-Key"];

// The default hashes in JavaScript, which holds the event loop for seconds on a large blob.
setSha256Backend("native");

/** A NATS message whose body may be in the object store. */
export interface Carrier {
  readonly data: Uint8Array;
  readonly headers?: MsgHdrs | undefined;
}

/** Large bodies and media. A blob's name starts with its session, and only that session can read it. */
export class Blobs {
  readonly #nats: Nats;
  readonly #store: ObjectStore;

  private constructor(nats: Nats, store: ObjectStore) {
    this.#nats = nats;
    this.#store = store;
  }

  static async open(nats: Nats): Promise<Blobs> {
    const store = await new Objm(nats.client).create("BLOBS", { replicas: nats.streamReplicas });
    await ensureReplicas(nats, STREAM);
    return new Blobs(nats, store);
  }

  /** Returns the blob's name within its session. Storing under a name again replaces the blob. */
  async put(address: Address, bytes: Uint8Array, name: string = randomUUID()): Promise<string> {
    await this.#store.putBlob({ name: `${addressKey(address)}/${name}` }, bytes);
    return name;
  }

  /** A blob that is partly erased is missing. The client's own `get` would call it corrupt, or wait for ever. */
  async get(address: Address, name: string): Promise<Uint8Array> {
    const info = await this.#store.info(`${addressKey(address)}/${name}`);
    if (info && !info.deleted) {
      const chunks = await Array.fromAsync(walk(this.#nats, STREAM, CHUNKS + info.nuid), ({ data }) => data);
      if (chunks.length === info.chunks) return Buffer.concat(chunks);
    }
    throw new TurnpikeError("not_found", "missing_blob", `Blob ${name} of session ${address.sessionId} is missing.`);
  }

  /** The names of all blobs, by `addressKey`. Those of deleted ones are among them. */
  async names(): Promise<Map<string, string[]>> {
    const { state } = await this.#nats.manager.streams.info(STREAM, { subjects_filter: `${NAMES}>` });
    const names = new Map<string, string[]>();
    for (const subject of Object.keys(state.subjects ?? {})) {
      const [key = "", ...name] = Buffer.from(subject.slice(NAMES.length), "base64url").toString().split("/");
      const known = names.get(key) ?? [];
      known.push(name.join("/"));
      names.set(key, known);
    }
    return names;
  }

  /** Deletes a blob and its name. Returns whether it had any content. */
  async remove(address: Address, name: string, removal: Removal): Promise<boolean> {
    const path = `${addressKey(address)}/${name}`;
    const info = await this.#store.info(path);
    const chunks = info ? await removal(this.#nats, STREAM, CHUNKS + info.nuid) : 0;
    await removal(
      this.#nats,
      STREAM,
      NAMES + Buffer.from(path).toString("base64").replaceAll("+", "-").replaceAll("/", "_"),
    );
    return chunks > 0;
  }

  /**
   * Publishes a body of any size, and returns its sequence. A large one is replaced by its blob's name. A discarded
   * blob stays on disk where no erasure finds it, so it is encrypted, with a key that goes when the message does.
   * One that is given a name is not: it is replaced before its message is, and would not fit that one's key.
   */
  publish(
    subject: string,
    address: Address,
    body: Uint8Array,
    options: StoreOptions,
    blobName?: string,
  ): Promise<number> {
    const { wire } = this.#nats;
    if (body.length <= INLINE_LIMIT_BYTES) return wire.store(subject, body, options);
    const key = blobName ? undefined : newKey();
    return this.put(address, key ? crypt(key, body) : body, blobName).then((name) => {
      const reference = options.headers ?? headers();
      if (key) reference.set(KEY_HEADER, key.toString("hex"));
      reference.set(BLOB_HEADER, name);
      return wire.store(subject, undefined, { ...options, headers: reference });
    });
  }

  /** The body that `publish` was given. */
  body(address: Address, message: Carrier): Uint8Array | Promise<Uint8Array> {
    const name = blobOf(message);
    if (!name) return message.data;
    const key = message.headers?.get(KEY_HEADER);
    return this.get(address, name).then((bytes) => (key ? crypt(Buffer.from(key, "hex"), bytes) : bytes));
  }

  /** Deletes the message's blob, if it has one. */
  async discard(address: Address, message: Carrier): Promise<void> {
    const name = blobOf(message);
    if (name) await this.#store.delete(`${addressKey(address)}/${name}`);
  }
}

/** The name of the blob that holds the message's body, if one does. */
export function blobOf(message: Carrier): string | undefined {
  return message.data.length === 0 ? message.headers?.get(BLOB_HEADER) : undefined;
}
