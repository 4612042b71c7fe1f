import { isConflict } from "./streams.ts";

/** A stored value with its revision, which is zero if nothing has been stored. */
export interface Versioned<Value> {
  readonly value: Value;
  readonly revision: number;
}

/** One value that replicas share. `Update` differs from `Value` where the value is a fold and a write adds an event. */
export interface VersionedStore<Value, Update = Value> {
  read(): Promise<Versioned<Value>>;
  /**
   * Writes only if `revision` is still the newest, and returns the new revision. Otherwise it returns undefined, or
   * throws the conflict error of NATS.
   */
  write(update: Update, revision: number): Promise<number | undefined>;
}

export interface CompareAndSetResult<Value, Update> {
  /** The value that `change` saw on its last run. */
  readonly previous: Value;
  /** Undefined if `change` left the value as it was. */
  readonly written: Update | undefined;
  /** The revision after the write, or that of `previous` if nothing was written. */
  readonly revision: number;
}

/**
 * Reads a value, changes it, and writes it unless another replica wrote first, in which case it starts again.
 * So `change` may run several times. It returns undefined to write nothing, and it may throw. An outage is not retried.
 *
 * ```ts
 * await compareAndSet(entries(key), (held) => ({ slots: [...(held?.slots ?? []), slot] }));
 * const { written } = await compareAndSet(control.entry(KEYS, id), (last) => last && { ...last, revoked: true });
 * ```
 *
 * @param cached A copy to try first, which saves the read. If `change` declines it, the store is read to make sure.
 */
export async function compareAndSet<Value, Update = Value>(
  store: VersionedStore<Value, Update>,
  change: (value: Value) => NoInfer<Update> | undefined | Promise<NoInfer<Update> | undefined>,
  cached?: Versioned<Value>,
): Promise<CompareAndSetResult<Value, Update>> {
  for (let copy = cached; ; copy = undefined) {
    const { value: previous, revision } = copy ?? (await store.read());
    const written = await change(previous);
    if (written === undefined) {
      if (copy) continue;
      return { previous, written, revision };
    }
    try {
      const next = await store.write(written, revision);
      if (next !== undefined) return { previous, written, revision: next };
    } catch (error) {
      if (!isConflict(error)) throw error;
    }
  }
}
