import { once } from "node:events";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { ServiceContext } from "./service.ts";

export interface ListenAddress {
  readonly host: string;
  readonly port: number;
}

const PING_TIMEOUT_MS = 1000;

/** Answers /healthz, /readyz and /metrics, and 404 for any other path. Postgres is not needed to be ready. */
export async function answerProbe(
  { bus, metrics }: ServiceContext,
  request: IncomingMessage,
  response: ServerResponse,
  unready: boolean,
): Promise<void> {
  const send = (status: number, text: string, type = "text/plain") => {
    response.writeHead(status, { "content-type": type }).end(text);
  };
  const { connection } = bus.nats;
  switch (request.url?.split("?")[0]) {
    case "/healthz":
      return connection.isClosed() ? send(503, "the NATS connection is closed\n") : send(200, "ok\n");
    case "/readyz": {
      if (unready) return send(503, "starting or draining\n");
      const late = once(AbortSignal.timeout(PING_TIMEOUT_MS), "abort").then(() => false);
      const answered = connection.rtt().then(
        () => true,
        () => false,
      );
      return (await Promise.race([answered, late])) ? send(200, "ok\n") : send(503, "NATS is unreachable\n");
    }
    case "/metrics":
      return send(200, await metrics.metrics(), metrics.contentType);
    default:
      return send(404, "not found\n");
  }
}

/** Returns the port, which the system chooses when it is zero. */
export async function listen(server: Server, endpoint: ListenAddress): Promise<number> {
  await once(server.listen({ ...endpoint, backlog: 8192 }), "listening").catch((cause: unknown) => {
    throw cannotListen(endpoint, "--http-port", cause);
  });
  const address = server.address();
  return typeof address === "object" && address ? address.port : endpoint.port;
}

export function cannotListen({ host, port }: ListenAddress, flag: string, cause: unknown): TurnpikeError {
  const message = `Cannot listen on ${host}:${port} (${describeError(cause)}). Choose another port with ${flag}.`;
  return new TurnpikeError("unavailable", "cannot_listen", message, { cause });
}
