export interface Lazy<Value> {
  (): Promise<Value>;
  /** The value if it is loaded or loading. This never starts a load, so it suits a `close`. */
  peek(): Promise<Value> | undefined;
}

/**
 * Loads a value at its first use, and shares it among all callers. A load that fails is forgotten, so the next call
 * tries again.
 *
 * ```ts
 * const bucket = lazy(() => bus.keyValue("TASK_SLOTS", 0));
 * const entry = await (await bucket()).get(key);
 * ```
 */
export function lazy<Value>(load: () => Promise<Value>): Lazy<Value> {
  let loading: Promise<Value> | undefined;
  const get = () => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
  return Object.assign(get, { peek: () => loading });
}
