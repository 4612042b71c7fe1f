import { once } from "node:events";

export async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}

/** Keeps a lookup's result, and tries again after a failure. */
export function remembered<Value>(lookUp: () => Promise<Value>): () => Promise<Value> {
  let result: Promise<Value> | undefined;
  return () => {
    result ??= lookUp().catch((error: unknown) => {
      result = undefined;
      throw error;
    });
    return result;
  };
}
