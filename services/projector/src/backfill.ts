import { retry } from "@turnpike/concurrency";
import type { ServiceContext } from "@turnpike/service-kit";
import { backfillLedger } from "@turnpike/tenancy";

/**
 * Adds the model calls of earlier releases to the ledger, so that reports on the new tables are whole from the start.
 * It resolves after the first try. If that fails, as on a full store, it goes on trying beside the projector.
 */
export function backfillFirst({ bus, logger }: ServiceContext, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const onRetry = (err: unknown) => {
      logger.warn({ err }, "Earlier model calls cannot be added to the ledger yet");
      resolve();
    };
    retry(() => backfillLedger(bus, signal), { signal, onRetry, maxDelayMs: 60_000 }).then(resolve, () => resolve());
  });
}
