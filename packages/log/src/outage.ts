import { setTimeout as sleep } from "node:timers/promises";
import { JetStreamApiCodes, JetStreamApiError, JetStreamError } from "@nats-io/jetstream";
import { ClosedConnectionError, NoRespondersError, RequestError, TimeoutError } from "@nats-io/transport-node";
import { hasCode, isFull } from "./streams.ts";

const SET_UP_PATIENCE_MS = 30_000;
const RETRY_MS = 200;
/** A cluster says this until enough of its servers have reported in. */
const NO_PEERS_YET = 10005;

/** NATS is unreachable or has no leader, which passes. */
export function isOutage(error: unknown): boolean {
  if (error instanceof JetStreamApiError) return error.status === 503 && !isFull(error);
  const kinds = [TimeoutError, NoRespondersError, RequestError, ClosedConnectionError, JetStreamError];
  // The client wraps a request that nobody answered in an error that it does not export.
  return kinds.some((kind) => error instanceof kind || (error instanceof Error && error.cause instanceof kind));
}

/**
 * Repeats a step of start-up while a cluster settles. It may be electing a leader, and a stream that another replica
 * has just created is "not found" until its own election is over.
 */
export async function onceSettled<Result>(step: () => Promise<Result>): Promise<Result> {
  const giveUpAt = Date.now() + SET_UP_PATIENCE_MS;
  for (;;) {
    try {
      return await step();
    } catch (error) {
      const passes = isOutage(error) || hasCode(error, JetStreamApiCodes.StreamNotFound, NO_PEERS_YET);
      if (!passes || error instanceof ClosedConnectionError || Date.now() > giveUpAt) throw error;
      await sleep(RETRY_MS);
    }
  }
}
