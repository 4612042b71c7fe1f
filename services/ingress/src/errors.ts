import { TurnpikeError } from "@turnpike/contracts/error";
import type { ServiceContext } from "@turnpike/service";

/** What a caller may be told of anything that was thrown. The details of a surprise stay in the service's log. */
export function forCaller(error: unknown, { logger }: ServiceContext): TurnpikeError {
  if (error instanceof TurnpikeError) return error;
  logger.error({ err: error }, "a request failed");
  return new TurnpikeError("internal", "internal", "Turnpike could not handle the request. Its log has the cause.");
}

export function invalid(message: string, code = "invalid_request"): TurnpikeError {
  return new TurnpikeError("invalid", code, message);
}
