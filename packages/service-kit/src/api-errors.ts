import { TurnpikeError } from "@turnpike/contracts/error";
import { isFull, isOutage } from "@turnpike/nats";
import type { ServiceContext } from "./service.ts";

/** Turns anything thrown into an error that a caller may see. The details of an unexpected error go only to the log. */
export function forCaller(error: unknown, { logger }: ServiceContext): TurnpikeError {
  if (error instanceof TurnpikeError) return error;
  if (isFull(error)) {
    const message =
      "Turnpike's storage is full, so the request was not stored. An operator must erase idle sessions or give NATS more room.";
    return new TurnpikeError("unavailable", "storage_full", message, { cause: error });
  }
  if (isOutage(error)) {
    return new TurnpikeError("unavailable", "nats_unavailable", "NATS is not answering. Try again shortly.", {
      cause: error,
    });
  }
  logger.error({ err: error }, "a request failed");
  return new TurnpikeError("internal", "internal", "Turnpike could not handle the request. Its log has the cause.");
}

export function invalid(message: string, code = "invalid_request"): TurnpikeError {
  return new TurnpikeError("invalid", code, message);
}
