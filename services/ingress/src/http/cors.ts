import type { IncomingMessage, ServerResponse } from "node:http";
import { TurnpikeError } from "@turnpike/contracts/error";
import { WARNING_HEADER } from "../budget-warning.ts";

/** The response headers that a page may read, besides those that browsers always show. */
const EXPOSED = [
  "content-location",
  "location",
  "mcp-session-id",
  "preference-applied",
  "retry-after",
  "retry-after-ms",
  "x-session-id",
  "x-should-retry",
  "x-turnpike-acceptance",
  WARNING_HEADER,
  "x-turnpike-ignored",
  "x-turnpike-model",
  "x-turnpike-session",
].join(", ");

const PREFLIGHT_MAX_AGE_SECONDS = 600;

/**
 * Lets pages of the listed origins read the response, whether it is an answer or an error. Returns true if the request
 * was a preflight, which this has answered. A preflight carries no key, so this runs before authentication.
 */
export function handleCors(origins: readonly string[], request: IncomingMessage, response: ServerResponse): boolean {
  if (origins.length === 0) return false;
  const { origin, "access-control-request-method": method, "access-control-request-headers": asked } = request.headers;
  const isPreflight = request.method === "OPTIONS" && method !== undefined;
  response.setHeader("vary", isPreflight ? "origin, access-control-request-headers" : "origin");
  if (!origin || !origins.includes(origin)) {
    if (!isPreflight) return false;
    throw originNotAllowed();
  }
  response.setHeader("access-control-allow-origin", origin);
  if (!isPreflight) {
    response.setHeader("access-control-expose-headers", EXPOSED);
    return false;
  }
  // Each release of an SDK may add headers, and none grants more than the key does. So all that are asked for are allowed.
  if (asked) response.setHeader("access-control-allow-headers", asked);
  response.setHeader("access-control-allow-methods", "GET, POST");
  response.setHeader("access-control-max-age", PREFLIGHT_MAX_AGE_SECONDS);
  response.writeHead(204).end();
  return true;
}

export function originNotAllowed(): TurnpikeError {
  return new TurnpikeError("forbidden", "origin_not_allowed", "This page's origin is not in gateway.corsOrigins.");
}
