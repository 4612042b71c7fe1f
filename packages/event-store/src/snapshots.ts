import { DiscardPolicy } from "@nats-io/jetstream";
import type { Blobs, Removal } from "@turnpike/nats";
import { type Address, addressKey, ensureStream, type Nats } from "@turnpike/nats";

const STREAM = "SNAPSHOTS";

/** The latest snapshot of each session, and of each topic of CONTROL. It is a cache: any of them may be missing or old. */
export class Snapshots {
  readonly #nats: Nats;
  readonly #blobs: Blobs;

  private constructor(nats: Nats, blobs: Blobs) {
    this.#nats = nats;
    this.#blobs = blobs;
  }

  static async open(nats: Nats, blobs: Blobs): Promise<Snapshots> {
    const subjects = ["tp.snapshot.*.*"];
    const config = { name: STREAM, subjects, max_msgs_per_subject: 1, discard: DiscardPolicy.Old };
    await ensureStream(nats, config, { groupCommit: true });
    return new Snapshots(nats, blobs);
  }

  async save(address: Address, bytes: Uint8Array): Promise<void> {
    await this.#blobs.publish(`tp.snapshot.${addressKey(address)}`, address, bytes, {}, "snapshot");
  }

  async remove(address: Address, removal: Removal): Promise<void> {
    await removal(this.#nats, STREAM, `tp.snapshot.${addressKey(address)}`);
  }

  async load(address: Address): Promise<Uint8Array | undefined> {
    const query = { last_by_subj: `tp.snapshot.${addressKey(address)}` };
    const message = await this.#nats.batching.read(STREAM, query);
    return message && this.#blobs.body(address, message);
  }
}
