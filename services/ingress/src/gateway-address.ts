import { X509Certificate } from "node:crypto";
import { networkInterfaces } from "node:os";
import type { Bus } from "@turnpike/event-store";
import { FIND_GATEWAY } from "@turnpike/tasks";
import type { Certificate } from "./tls.ts";

/** Tells tool-executor where to send an external worker's model calls. Returns a function that stops serving. */
export function serveGatewayAddress(
  bus: Bus,
  host: string,
  port: number,
  tls: Certificate | undefined,
): () => Promise<void> {
  return bus.rpc.serve(FIND_GATEWAY, () => {
    const certificate = tls ? new X509Certificate(tls.current().cert).toString() : "";
    return { host: host === "0.0.0.0" || host === "::" ? ownAddress(host === "::") : host, port, certificate };
  });
}

function ownAddress(mayBeIpv6: boolean): string {
  const all = Object.values(networkInterfaces()).flat();
  const own = all.find((one) => one && !one.internal && (one.family === "IPv4" || (mayBeIpv6 && one.scopeid === 0)));
  return own?.address ?? "127.0.0.1";
}
