import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

/** A load balancer on loopback. Like a Kubernetes Service, it chooses a replica for each new connection. */
export async function startBalancer(replicaUrl: () => string) {
  const server = createServer((caller) => {
    const replica = connect(Number(new URL(replicaUrl()).port), "127.0.0.1");
    caller.on("error", () => replica.destroy()).pipe(replica);
    replica.on("error", () => caller.destroy()).pipe(caller);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}
