import type { Spend } from "@turnpike/contracts/spend";

const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const cents = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

export function usd(value: number | undefined): string {
  if (value === undefined) return "unknown";
  // Tenths of a dollar are written as cents: $0.60, and not $0.6.
  return `$${(value < 1 ? precise : cents).format(value).replace(/\.\d$/, "$&0")}`;
}

export function costOf(spend: Spend | undefined): string {
  return spend?.costUsd === undefined && spend?.knownCostUsd ? `over ${usd(spend.knownCostUsd)}` : usd(spend?.costUsd);
}

export function percent(share: number | undefined): string {
  return share === undefined ? "-" : `${Math.round(share * 1000) / 10}%`;
}

/** Rounds a probability down to three decimals, so that a value under a threshold never looks equal to it. */
export function probability(value: number): number {
  return Math.floor(value * 1000 + 1e-9) / 1000;
}

export function score(value: number | undefined): string {
  return value === undefined ? "unrated" : value.toFixed(2);
}

export function milliseconds(value: number | undefined): string {
  return value === undefined ? "-" : `${Math.round(value)} ms`;
}

export function tokens(usage: Pick<Spend, "inputTokens" | "cacheReadTokens" | "outputTokens">): string {
  const cached = usage.cacheReadTokens > 0 ? ` (${usage.cacheReadTokens} cached)` : "";
  return `${usage.inputTokens} in${cached}, ${usage.outputTokens} out`;
}

/** Joins the truthy parts with commas. */
export function listed(...parts: unknown[]): string {
  return parts.filter(Boolean).join(", ");
}
