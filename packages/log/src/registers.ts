import { setTimeout as sleep } from "node:timers/promises";
import { DiscardPolicy } from "@nats-io/jetstream";
import { type Codec, encode } from "@turnpike/contracts/codec";
import { ensureStream, isConflict, isFull, type Nats } from "./streams.ts";

const STREAM = "REGISTERS";
/** Long enough for a NATS cluster to elect a leader. */
const PATIENCE_MS = 10_000;
const RETRY_MS = 250;

interface Change<Value> extends PromiseWithResolvers<Value> {
  change(value: Value): Value;
}

/**
 * A small value that all replicas share, changed by conditional writes. The changes that come during one write share
 * the next, so the cost of a busy register does not grow with its rate.
 */
export class Register<Value> {
  readonly #nats: Nats;
  readonly #subject: string;
  readonly #codec: Codec<Value>;
  #known: { value: Value; sequence: number };
  #waiting: Change<Value>[] = [];
  #busy = false;
  #streamExists = false;

  /** `kind` and `key` must be safe in a subject. The value starts as the empty message. */
  constructor(nats: Nats, kind: string, key: string, codec: Codec<Value>) {
    this.#nats = nats;
    this.#subject = `tp.register.${kind}.${key}`;
    this.#codec = codec;
    this.#known = { value: codec.decode(new Uint8Array()), sequence: 0 };
  }

  /** As this replica last saw it. */
  get value(): Value {
    return this.#known.value;
  }

  /** The newest value, after this replica's earlier changes. */
  read(): Promise<Value> {
    return this.change((value) => value);
  }

  /** Resolves with the value that the change found. It may be tried on several, and returns its argument to pass. */
  change(change: (value: Value) => Value): Promise<Value> {
    const waiting = { change, ...Promise.withResolvers<Value>() };
    this.#waiting.push(waiting);
    if (!this.#busy) void this.#drain();
    return waiting.promise;
  }

  async #drain(): Promise<void> {
    this.#busy = true;
    while (this.#waiting.length > 0) {
      const batch = this.#waiting;
      this.#waiting = [];
      await this.#apply(batch).catch((error: unknown) => {
        for (const { reject } of batch) reject(error);
      });
    }
    this.#busy = false;
  }

  async #apply(batch: readonly Change<Value>[]): Promise<void> {
    const giveUpAt = performance.now() + PATIENCE_MS;
    for (let refresh = !this.#streamExists; ; refresh = true) {
      try {
        if (refresh) await this.#refresh();
        const values = [this.value];
        for (const { change } of batch) values.push(change(values.at(-1) as Value));
        const value = values.at(-1) as Value;
        if (value !== this.value) await this.#write(value);
        else if (!refresh) continue;
        for (const [at, { resolve }] of batch.entries()) resolve(values[at] as Value);
        return;
      } catch (error) {
        if (isFull(error) || performance.now() > giveUpAt || this.#nats.connection.isClosed()) throw error;
        if (!isConflict(error)) await sleep(RETRY_MS);
      }
    }
  }

  async #refresh(): Promise<void> {
    if (!this.#streamExists) {
      const config = { subjects: ["tp.register.*.*"], max_msgs_per_subject: 1, discard: DiscardPolicy.Old };
      await ensureStream(this.#nats, { name: STREAM, ...config });
      this.#streamExists = true;
    }
    const stored = await this.#nats.wire.read(STREAM, { last_by_subj: this.#subject });
    this.#known = { value: this.#codec.decode(stored?.data ?? new Uint8Array()), sequence: stored?.sequence ?? 0 };
  }

  async #write(value: Value): Promise<void> {
    const options = { expect: { lastSubjectSequence: this.#known.sequence } };
    const sequence = await this.#nats.wire.store(this.#subject, encode(this.#codec, value), options);
    this.#known = { value, sequence };
  }
}
