import type { Attempt } from "@turnpike/contracts/attempt";
import type { Spend } from "@turnpike/contracts/spend";
import { NANO } from "@turnpike/projections/store";

/** No call costs this much. Sums stay exact because a wild price is taken as unknown. */
const MAX_COST_USD = 10_000;

export function noSpend(): Spend {
  const tokens = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return { ...tokens, costUsd: 0, knownCostUsd: 0, unpricedAttempts: 0 };
}

/** An attempt that was skipped or refused cost nothing. One that was lost cost an unknown amount. */
export function isBilled({ usage, outcome }: Attempt): boolean {
  return usage !== undefined || outcome === "ok" || outcome === "lost";
}

export function addAttempt(spend: Spend, attempt: Attempt): void {
  if (!isBilled(attempt)) return;
  const { usage, costUsd = Number.NaN } = attempt;
  spend.inputTokens += usage?.inputTokens ?? 0;
  spend.outputTokens += usage?.outputTokens ?? 0;
  spend.cacheReadTokens += usage?.cacheReadTokens ?? 0;
  spend.cacheWriteTokens += usage?.cacheWriteTokens ?? 0;
  if (costUsd >= 0 && costUsd < MAX_COST_USD)
    spend.knownCostUsd = Math.round((spend.knownCostUsd + costUsd) * NANO) / NANO;
  else spend.unpricedAttempts++;
  spend.costUsd = spend.unpricedAttempts === 0 ? spend.knownCostUsd : undefined;
}
