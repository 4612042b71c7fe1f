import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

/**
 * Reserves a loopback TCP port for this process until it exits, even while nothing listens on the port. Binding the UDP
 * port of the same number keeps other callers of this function from taking it. The port lies below the range that the
 * kernel uses for port 0 and for outgoing connections.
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
