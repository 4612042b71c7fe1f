import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { ApiContext } from "@turnpike/api";
import { RoundRobin } from "@turnpike/concurrency";
import { isForConsole, serveConsole } from "@turnpike/console-server";
import { TurnpikeError } from "@turnpike/contracts/error";
import { errorBody, HTTP_STATUS, header, type RouteHandler, sendError, sendJson } from "@turnpike/http";
import { traced } from "@turnpike/nats";
import { answerProbe, DRAIN_MS, forCaller, type ListenAddress, listen } from "@turnpike/service-kit";
import { isForSignIn } from "@turnpike/sign-in";
import { NO_TENANT } from "../admission.ts";
import { budgetWarning, warningHeaders } from "../budget-warning.ts";
import { IDLE_CONNECTION_MS, type IngressServer, type ServerContext } from "../server-context.ts";
import { AcceptBacklog } from "./accept-backlog.ts";
import { handleCors } from "./cors.ts";
import { jsonApiRoutes } from "./json-api.ts";
import { checkOrigin, MCP_PATH, mcpRoutes, sendMcpError } from "./mcp.ts";
import { modelApiRoutes, protocolAt, routeOf } from "./model-api.ts";

/** TCP keep-alive ends the streams of a peer that has vanished, even if they have nothing to send. */
const TIMEOUTS = { keepAliveTimeout: IDLE_CONNECTION_MS, keepAlive: true, keepAliveInitialDelay: IDLE_CONNECTION_MS };

export async function startHttp(
  api: ApiContext,
  endpoint: ListenAddress,
  { services, authenticate, signIn, certificate, admission, count }: ServerContext,
): Promise<IngressServer> {
  const { context } = api;
  const routes = new Map<string, RouteHandler>([
    ...modelApiRoutes(api),
    ...jsonApiRoutes(context, services),
    ...mcpRoutes(context, services),
  ]);
  const turns = new RoundRobin();
  let draining = false;

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ""] = request.url?.split("?", 1) ?? [];
    if (draining) response.setHeader("connection", "close");
    const channels = path.startsWith("/channels/") ? api.channels : undefined;
    const isMcp = path === MCP_PATH || path === `${MCP_PATH}/`;
    const isApi = path.startsWith("/api/");
    const isSignIn = !isApi && isForSignIn(path);
    if (!channels && !isMcp && !isApi && !isSignIn && !path.startsWith("/v1/")) {
      if (isForConsole(request, path)) return serveConsole(request, response, path);
      return answerProbe(context, request, response, draining);
    }
    const template = isMcp ? MCP_PATH : routeOf(path);
    const name = `${request.method} ${template}`;
    const route = routes.get(name);
    const startedAt = performance.now();
    let code = "ok";
    const left = new AbortController();
    response.on("close", () => {
      if (!response.writableEnded) left.abort();
      count(
        route ? name : isSignIn ? "sign-in" : "other",
        code === "ok" && left.signal.aborted ? "left" : code,
        startedAt,
      );
      if (!server.listening) server.closeIdleConnections();
    });
    try {
      if (backlog.drained) await backlog.drained;
      if (channels || isSignIn) {
        using permit = admission.admit(NO_TENANT, name);
        const exchange = { request, response, permit };
        return await (channels ? channels.serve(path, exchange) : signIn.serve(name, exchange));
      }
      const { corsOrigins } = context.config().gateway;
      if (isMcp) checkOrigin(corsOrigins, request);
      if ((isMcp || path.startsWith("/v1/")) && handleCors(corsOrigins, request, response)) return;
      const caller = await authenticate(
        header(request, "authorization"),
        header(request, "x-api-key"),
        path.startsWith("/v1/"),
        isApi ? request : undefined,
      );
      if (!route) throw new TurnpikeError("not_found", "unknown_path", `There is no ${name}.`);
      using permit = admission.admit(caller.tenant, name);
      const found = budgetWarning(context, caller);
      const warning = found instanceof Promise ? await found : found;
      if (warning) response.setHeaders(warningHeaders(warning, path));
      await new Promise<void>((resolve) => turns.start(caller.tenant, resolve));
      const { tracer } = context.bus.nats;
      const parent = header(request, "traceparent");
      const span = tracer?.start(
        name,
        "server",
        { "http.request.method": request.method, "http.route": template },
        parent,
      );
      await traced(span, () => route({ request, response, permit, caller, signal: left.signal }));
    } catch (thrown) {
      if (left.signal.aborted) return;
      const error = forCaller(thrown, context);
      code = error.code;
      if (response.headersSent) return void response.destroy();
      if (error.retryAfterMs) response.setHeader("retry-after", Math.ceil(error.retryAfterMs / 1000));
      // An SDK would otherwise retry at once, or sleep until the budget renews. Claude Code retries a 401 for minutes.
      if (error.code === "budget_spent" || error.code === "signed_out") response.setHeader("x-should-retry", "false");
      if (isMcp) sendMcpError(response, error);
      else if (!path.startsWith("/v1/")) sendJson(response, HTTP_STATUS[error.kind], errorBody(error));
      else sendError(response, protocolAt(path, request.headers["anthropic-version"]), error);
    }
  }

  const server = serverFor(certificate, (request, response) => {
    serve(request, response).catch((error: unknown) => response.destroy(forCaller(error, context)));
  });
  const backlog = new AcceptBacklog(server);
  return {
    port: await listen(server, endpoint),
    retire() {
      draining = true;
    },
    async stop() {
      const overdue = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(overdue);
    },
  };
}

function serverFor(certificate: ServerContext["certificate"], listener: RequestListener) {
  if (!certificate) return createServer(TIMEOUTS, listener);
  const server = createSecureServer({ ...TIMEOUTS, ...certificate.current() }, listener);
  certificate.on("change", (renewed) => server.setSecureContext(renewed));
  return server;
}
