import type { ServerResponse } from "node:http";
import type { ClientProtocol, HttpProblem } from "@turnpike/client-protocols";
import { type ErrorKind, TurnpikeError } from "@turnpike/contracts/error";
import { HTTP_STATUS, sendJson } from "./exchange.ts";

/** An error whose status and headers tell a model's client what to do next. */
export class HttpError extends TurnpikeError {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;

  constructor(kind: ErrorKind, { status, code, message }: HttpProblem, headers: Record<string, string> = {}) {
    super(kind, code, message);
    this.status = status;
    this.headers = headers;
  }
}

export function problemOf(error: TurnpikeError): HttpProblem {
  const { kind, code, message } = error;
  return { status: error instanceof HttpError ? error.status : HTTP_STATUS[kind], code, message };
}

export function sendError(response: ServerResponse, protocol: ClientProtocol, error: TurnpikeError): void {
  const { status, body } = protocol.error(problemOf(error));
  if (error instanceof HttpError) response.setHeaders(new Map(Object.entries(error.headers)));
  // Codex does not retry a 429 that has no Retry-After header.
  if (status === 429 && !response.hasHeader("retry-after")) response.setHeader("retry-after", "1");
  sendJson(response, status, body);
}
