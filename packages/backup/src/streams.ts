import { type Nats, RESERVE_STREAM } from "@turnpike/nats";

/** Lists Turnpike's streams, except the key-value buckets and the reserve, which hold only temporary data. */
export async function ownStreams({ manager }: Nats) {
  const all = await Array.fromAsync(manager.streams.list());
  return all.filter(
    ({ config: { name, subjects } }) =>
      name === "OBJ_BLOBS" || (name !== RESERVE_STREAM && subjects?.[0]?.startsWith("tp.")),
  );
}
