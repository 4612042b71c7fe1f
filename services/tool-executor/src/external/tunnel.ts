import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { connect as connectTls } from "node:tls";
import type { GatewayAddress } from "@turnpike/contracts/task";
import type { Bus } from "@turnpike/event-store";
import { FIND_GATEWAY } from "@turnpike/tasks";

export interface Tunnel extends AsyncDisposable {
  /** Where the agent connects: the path of a Unix socket, or a port on loopback. */
  readonly address: string | number;
}

/**
 * Opens a tunnel from an external agent to the gateway. Each connection goes to an ingress that is alive at the time,
 * so a task survives a redeploy of ingress. A Unix socket is used for an agent that has no network.
 */
export async function openTunnel(bus: Bus, as: "socket" | "port"): Promise<Tunnel> {
  const open = new Set<Socket>();
  const server = createServer({ noDelay: true }, async (client) => {
    open.add(client);
    client.on("close", () => open.delete(client)).on("error", () => {});
    try {
      await pipeline(client, dial(await bus.rpc.call(FIND_GATEWAY, {})), client);
    } catch {
      // The agent sees a dropped connection, and tries again as it would with any provider.
      client.destroy();
    }
  });
  const folder = as === "socket" ? await mkdtemp(join(tmpdir(), "turnpike-")) : undefined;
  const path = folder && join(folder, "gateway");
  await once(server.listen(path ? { path } : { host: "127.0.0.1", port: 0 }), "listening");
  // The agent may run as another user, so the socket is open to all. Its private folder keeps everybody else out.
  if (path) await chmod(path, 0o666);
  return {
    address: path ?? (server.address() as AddressInfo).port,
    async [Symbol.asyncDispose]() {
      server.close();
      for (const client of open) client.destroy();
      if (folder) await rm(folder, { recursive: true, force: true });
    },
  };
}

/**
 * Connects to an ingress replica. Its certificate names the service rather than the replica, so the host name is not
 * checked. Instead, only that exact certificate is trusted.
 */
function dial({ host, port, certificate }: GatewayAddress): Socket {
  const pinned = { ca: certificate, allowPartialTrustChain: true, checkServerIdentity: () => undefined };
  return (certificate ? connectTls({ host, port, ...pinned }) : connect({ host, port })).setNoDelay();
}
