import { JetStreamApiCodes, JetStreamApiError, JetStreamError } from "@nats-io/jetstream";
import { ClosedConnectionError, NoRespondersError, RequestError, TimeoutError } from "@nats-io/transport-node";
import { retry } from "@turnpike/concurrency";
import { hasCode, isFull } from "./streams.ts";

const SET_UP_TIMEOUT_MS = 30_000;
/** A cluster says this until enough of its servers have reported in. */
const NO_PEERS_YET = 10005;

/** NATS is unreachable or has no leader. The same request may succeed later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof JetStreamApiError) return error.status === 503 && !isFull(error);
  const kinds = [TimeoutError, NoRespondersError, RequestError, ClosedConnectionError, JetStreamError];
  // The client wraps a request that nobody answered in an error that it does not export.
  return kinds.some((kind) => error instanceof kind || (error instanceof Error && error.cause instanceof kind));
}

/**
 * Repeats a step, such as one of start-up, while a cluster settles. It may be electing a leader, and a stream that another replica
 * has just created is "not found" until its own election is over.
 */
export function retryDuringOutage<Result>(step: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return retry(step, { timeoutMs: SET_UP_TIMEOUT_MS, shouldRetry: isSettling, signal });
}

function isSettling(error: unknown): boolean {
  if (error instanceof ClosedConnectionError) return false;
  return isOutage(error) || hasCode(error, JetStreamApiCodes.StreamNotFound, NO_PEERS_YET);
}
