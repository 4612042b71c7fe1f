import { connect, createServer } from "node:net";
import { listenOnLoopback } from "@turnpike/testkit/loopback";

/** A load balancer on loopback. Like a Kubernetes Service, it chooses a replica for each new connection. */
export async function startBalancer(replicaUrl: () => string) {
  const server = createServer((caller) => {
    const replica = connect(Number(new URL(replicaUrl()).port), "127.0.0.1");
    caller.on("error", () => replica.destroy()).pipe(replica);
    replica.on("error", () => caller.destroy()).pipe(caller);
  });
  return { url: await listenOnLoopback(server), close: () => server.close() };
}
