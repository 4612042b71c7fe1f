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
    if (!price) {
      if (model) this.#unpriced.add(model);
      return Number.NaN;
    }
    const { input, output, cacheRead = input, cacheWrite = input } = price;
    const uncached = Math.max(0, tokens.input_tokens - tokens.cache_read_tokens - tokens.cache_write_tokens);
    const cached = tokens.cache_read_tokens * cacheRead + tokens.cache_write_tokens * cacheWrite;
    return (uncached * input + cached + tokens.output_tokens * output) / 1e6;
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
