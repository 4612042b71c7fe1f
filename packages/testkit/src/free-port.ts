import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

/**
 * A TCP port on loopback that stays this process's until it ends, even while nothing listens on it.
 * Holding the UDP port of the same number keeps other callers off it, and it lies below the range from which
 * the kernel serves port 0 and outgoing connections.
 */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    const claim = createSocket("udp4").unref();
    try {
      await once(claim.bind({ port, address: "127.0.0.1", exclusive: true }), "listening");
      await using probe = createServer().listen(port, "127.0.0.1");
      await once(probe, "listening");
      return port;
    } catch (error) {
      claim.close();
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
  }
}
