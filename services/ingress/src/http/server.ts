import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { TurnpikeError } from "@turnpike/contracts/error";
import { answerProbe, DRAIN_MS, type Endpoint, listen, type Service } from "@turnpike/service";
import type { ApiService } from "../api/api-service.ts";
import type { Authenticate } from "../authenticate.ts";
import { forCaller } from "../errors.ts";
import type { Ingress } from "../ingress.ts";
import { type Exchange, errorBody, HTTP_STATUS, header, sendJson } from "./exchange.ts";
import { jsonApiRoutes } from "./json-api.ts";
import { modelApiRoutes, protocolAt } from "./model-api.ts";
import { sendError } from "./problems.ts";

export type Route = (exchange: Exchange) => Promise<void>;

/** Longer than load balancers keep an idle connection, so that they never reuse one that is being closed. */
const KEEP_ALIVE_MS = 75_000;

export async function startHttp(
  ingress: Ingress,
  endpoint: Endpoint,
  services: readonly ApiService[],
  authenticate: Authenticate,
): Promise<Service & { port: number }> {
  const { context } = ingress;
  const routes = new Map<string, Route>([...modelApiRoutes(ingress), ...jsonApiRoutes(context, services)]);
  let draining = false;

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ""] = request.url?.split("?", 1) ?? [];
    const channels = path.startsWith("/channels/") ? ingress.channels : undefined;
    if (!channels && !path.startsWith("/v1/") && !path.startsWith("/api/"))
      return answerProbe(context, request, response, draining);
    const left = new AbortController();
    response.on("close", () => {
      if (!response.writableEnded) left.abort();
      if (draining) server.closeIdleConnections();
    });
    try {
      if (channels) return await channels.serve(path, request, response);
      const caller = await authenticate(header(request, "authorization"), header(request, "x-api-key"));
      const route = routes.get(`${request.method} ${path}`);
      if (!route) throw new TurnpikeError("not_found", "unknown_path", `There is no ${request.method} ${path}.`);
      await route({ request, response, caller, signal: left.signal });
    } catch (thrown) {
      if (left.signal.aborted) return;
      const error = forCaller(thrown, context);
      if (response.headersSent) return void response.destroy();
      if (error.retryAfterMs) response.setHeader("retry-after", Math.ceil(error.retryAfterMs / 1000));
      // An SDK would otherwise retry at once, or sleep until the budget renews.
      if (error.code === "budget_spent") response.setHeader("x-should-retry", "false");
      if (!path.startsWith("/v1/")) sendJson(response, HTTP_STATUS[error.kind], errorBody(error));
      else sendError(response, protocolAt(path, request.headers["anthropic-version"]), error);
    }
  }

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    serve(request, response).catch((error: unknown) => response.destroy(forCaller(error, context)));
  });
  return {
    port: await listen(server, endpoint),
    async stop() {
      draining = true;
      const overdue = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(overdue);
    },
  };
}
