import { type Nats, RESERVE_STREAM } from "@turnpike/nats";

/** Turnpike's streams, without the key-value buckets and the reserve, which hold nothing that lasts. */
export async function ownStreams({ manager }: Nats) {
  const all = await Array.fromAsync(manager.streams.list());
  return all.filter(
    ({ config: { name, subjects } }) =>
      name === "OBJ_BLOBS" || (name !== RESERVE_STREAM && subjects?.[0]?.startsWith("tp.")),
  );
}
