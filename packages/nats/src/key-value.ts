import { type KV, Kvm } from "@nats-io/kv";
import { type Codec, encode } from "@turnpike/contracts/codec";
import type { VersionedStore } from "./compare-and-set.ts";
import { retryDuringOutage } from "./outage.ts";
import { enableGroupCommit, ensureReplicas, isOnOneDisk, type Nats } from "./streams.ts";

/** Opens a key-value bucket whose entries expire, and creates it on first use. */
export function openKeyValue(nats: Nats, name: string, ttlMs: number): Promise<KV> {
  return retryDuringOutage(async () => {
    const bucket = await new Kvm(nats.client).create(name, { ttl: ttlMs, replicas: nats.streamReplicas });
    await ensureReplicas(nats, `KV_${name}`);
    return bucket;
  });
}

/** Gives one key of a bucket, for `compareAndSet`. Its value is undefined if the key is missing or deleted. */
export type Entries<Value> = (key: string) => VersionedStore<Value | undefined, Value>;

/** Opens a bucket that is changed only by `compareAndSet`, and that nobody watches. Its writes share their syncs. */
export async function openEntries<Value>(
  nats: Nats,
  name: string,
  ttlMs: number,
  codec: Codec<Value>,
): Promise<Entries<Value>> {
  const bucket = await openKeyValue(nats, name, ttlMs);
  const info = await retryDuringOutage(() => nats.manager.streams.info(`KV_${name}`));
  if (isOnOneDisk(nats, info)) await retryDuringOutage(() => enableGroupCommit(nats, info));
  return (key) => ({
    async read() {
      const entry = await bucket.get(key);
      return {
        value: entry?.operation === "PUT" ? codec.decode(entry.value) : undefined,
        revision: entry?.revision ?? 0,
      };
    },
    write: (value, lastSubjectSequence) =>
      nats.batching.store(`$KV.${name}.${key}`, encode(codec, value), { expect: { lastSubjectSequence } }),
  });
}
