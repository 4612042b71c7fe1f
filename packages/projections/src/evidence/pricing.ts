import { costOf } from "@turnpike/providers/cost";
import { NANO, type Tokens } from "../store/index.ts";
import type { PlanFacts } from "./plan-facts.ts";

/**
 * Prices sums of tokens as of today, at base prices: a tier depends on the size of one request. An unknown cost is
 * NaN, so that every sum that includes it is unknown too.
 */
export class Pricing {
  readonly #facts: PlanFacts;
  readonly #unpriced = new Set<string>();

  constructor(facts: PlanFacts) {
    this.#facts = facts;
  }

  costOf(tokens: Tokens, model: string | undefined): number {
    if (tokens.input_tokens === 0 && tokens.output_tokens === 0) return 0;
    const price = model ? this.#facts.priceOf(model) : undefined;
    if (model && !price) this.#unpriced.add(model);
    const usage = {
      inputTokens: tokens.input_tokens,
      outputTokens: tokens.output_tokens,
      cacheReadTokens: tokens.cache_read_tokens,
      cacheWriteTokens: tokens.cache_write_tokens,
    };
    return costOf(usage, price && { ...price, tiers: [] }) ?? Number.NaN;
  }

  /** The models that `costOf` had no price for. */
  unpriced(): string[] {
    return [...this.#unpriced].sort();
  }
}

/** Rounded to billionths. Undefined for an unknown cost, and for a share or a mean of nothing. */
export function known(value: number): number | undefined {
  return Number.isFinite(value) ? Math.round(value * NANO) / NANO : undefined;
}
