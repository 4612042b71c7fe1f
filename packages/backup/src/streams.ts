import type { Nats } from "@turnpike/log";

/** Turnpike's streams, without the key-value buckets, which hold nothing that lasts. */
export async function ownStreams({ manager }: Nats) {
  const all = await Array.fromAsync(manager.streams.list());
  return all.filter(({ config }) => config.name === "OBJ_BLOBS" || config.subjects?.[0]?.startsWith("tp."));
}
