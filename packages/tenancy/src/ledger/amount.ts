import type { Amount, Charge } from "@turnpike/contracts/ledger";

export const DAY_MS = 86_400_000;
export const NANO_USD_PER_USD = 1e9;
export const ZERO: Amount = { nanoUsd: 0, tokens: 0 };

/** Days since 1970, in UTC. */
export function dayOf(timeMs: number): number {
  return Math.floor(timeMs / DAY_MS);
}

/** What a call counts for. Budgets and reports both round here, so their sums agree. */
export function amountOf({ usage, costUsd = 0 }: Pick<Charge, "usage" | "costUsd">): Amount {
  return {
    nanoUsd: Math.round(costUsd * NANO_USD_PER_USD),
    tokens: (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0),
  };
}

export function add(one: Amount, other: Amount = ZERO): Amount {
  return { nanoUsd: one.nanoUsd + other.nanoUsd, tokens: one.tokens + other.tokens };
}

export function subtract(one: Amount, other: Amount = ZERO): Amount {
  return { nanoUsd: one.nanoUsd - other.nanoUsd, tokens: one.tokens - other.tokens };
}

export function isZero({ nanoUsd, tokens }: Amount): boolean {
  return nanoUsd === 0 && tokens === 0;
}
