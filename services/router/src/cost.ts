import type { Attempt } from "@turnpike/contracts/attempt";

/** Undefined if an attempt that was billed has no price. */
export function costOf(attempts: readonly Attempt[]): number | undefined {
  if (attempts.some(({ usage, costUsd }) => usage && costUsd === undefined)) return undefined;
  return attempts.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0);
}
