import { Commit } from "@turnpike/contracts/event";
import type { Sample } from "@turnpike/contracts/shadow";
import type { Nats } from "@turnpike/nats";
import { SAMPLES_ID } from "./samples.ts";

/**
 * Listens to every tenant's samples as they are stored. One may be missed, or may not be synced yet, so use it only
 * as a reason to read. Returns a function that unsubscribes.
 */
export function onSample({ connection }: Nats, listener: (sample: Sample) => void): () => void {
  const subscription = connection.subscribe(`tp.live.*.${SAMPLES_ID}`, {
    callback: (error, { data }) => {
      const record = error ? undefined : Commit.decode(data).shadow?.kind;
      if (record?.$case === "sample") listener(record.value);
    },
  });
  return () => subscription.unsubscribe();
}
