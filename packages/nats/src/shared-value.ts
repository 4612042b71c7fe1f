import { DiscardPolicy } from "@nats-io/jetstream";
import { retry } from "@turnpike/concurrency";
import { type Codec, encode } from "@turnpike/contracts/codec";
import { compareAndSet, type Versioned, type VersionedStore } from "./compare-and-set.ts";
import { walk } from "./scan.ts";
import { ensureStream, isFull, type Nats } from "./streams.ts";

const STREAM = "REGISTERS";
/** Long enough for a NATS cluster to elect a leader. */
const TIMEOUT_MS = 10_000;

interface Change<Value> extends PromiseWithResolvers<Value> {
  change(value: Value): Value;
}

/**
 * A small value that all replicas share, changed by conditional writes. The changes that come during one write share
 * the next, so the cost of a busy register does not grow with its rate.
 */
export class SharedValue<Value> {
  readonly #nats: Nats;
  readonly #subject: string;
  readonly #codec: Codec<Value>;
  #known: Versioned<Value>;
  readonly #store: VersionedStore<Value> = {
    read: () => this.#read(),
    write: (value, revision) => this.#write(value, revision),
  };
  #waiting: Change<Value>[] = [];
  #busy = false;
  #streamExists = false;

  /** `kind` and `key` must be safe in a subject. The value starts as the empty message. */
  constructor(nats: Nats, kind: string, key: string, codec: Codec<Value>) {
    this.#nats = nats;
    this.#subject = `tp.register.${kind}.${key}`;
    this.#codec = codec;
    this.#known = { value: codec.decode(new Uint8Array()), revision: 0 };
  }

  /** As this replica last saw it. */
  get value(): Value {
    return this.#known.value;
  }

  /** The newest value, after this replica's earlier changes. */
  read(): Promise<Value> {
    return this.change((value) => value);
  }

  /** Resolves with the value before the change. `change` may run again, and returns its argument to write nothing. */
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
    let values: Value[] = [];
    const changeAll = (stored: Value) => {
      values = [stored];
      for (const { change } of batch) values.push(change(values.at(-1) as Value));
      return values.at(-1) === stored ? undefined : values.at(-1);
    };
    await retry(
      // After a failure the write may or may not have been stored, so the copy in memory is not used.
      (failures) => compareAndSet(this.#store, changeAll, this.#streamExists && !failures ? this.#known : undefined),
      { timeoutMs: TIMEOUT_MS, shouldRetry: (error) => !isFull(error) && !this.#nats.connection.isClosed() },
    );
    for (const [at, { resolve }] of batch.entries()) resolve(values[at] as Value);
  }

  async #read(): Promise<Versioned<Value>> {
    if (!this.#streamExists) {
      const config = { subjects: ["tp.register.*.*"], max_msgs_per_subject: 1, discard: DiscardPolicy.Old };
      await ensureStream(this.#nats, { name: STREAM, ...config });
      this.#streamExists = true;
    }
    const stored = await this.#nats.batching.read(STREAM, { last_by_subj: this.#subject });
    this.#known = { value: this.#codec.decode(stored?.data ?? new Uint8Array()), revision: stored?.sequence ?? 0 };
    return this.#known;
  }

  async #write(value: Value, revision: number): Promise<number> {
    const options = { expect: { lastSubjectSequence: revision } };
    const sequence = await this.#nats.batching.store(this.#subject, encode(this.#codec, value), options);
    this.#known = { value, revision: sequence };
    return sequence;
  }
}

/** Every stored value of one kind, with its key. A `SharedValue` must have been read before, which creates the stream. */
export async function* readSharedValues<Value>(
  nats: Nats,
  kind: string,
  codec: Codec<Value>,
): AsyncGenerator<[string, Value]> {
  const prefix = `tp.register.${kind}.`;
  for await (const { subject, data } of walk(nats, STREAM, `${prefix}*`))
    yield [subject.slice(prefix.length), codec.decode(data)];
}
