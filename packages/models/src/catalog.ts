import type { Providers } from "@turnpike/config";
import type { Usage } from "@turnpike/contracts/attempt";

type Override = NonNullable<Providers[string]["models"]>[string];
type Price = NonNullable<Override["price"]>;

export interface ModelInfo {
  readonly contextWindow: number;
  /** The room to keep for an answer, and the limit sent when a request names none. */
  readonly maxTokens: number;
  /** The most that a request may ask for. */
  readonly outputLimit: number;
  /** Nothing is known of the model, so its limits are a guess and only the provider refuses a request. */
  readonly assumed: boolean;
  /** USD per million tokens. Absent when unknown. */
  readonly price?: Price | undefined;
  readonly tools: boolean;
  readonly images: boolean;
  readonly requestsPerMinute?: number | undefined;
}

const scripted: Record<string, Override> = {
  small: { contextWindow: 32_000, maxTokens: 4096, price: { input: 0.1, output: 0.4 } },
  large: { contextWindow: 200_000, maxTokens: 8192, price: { input: 3, output: 15 } },
};

export function describeModel(vendor: string | undefined, model: string, override: Override = {}): ModelInfo {
  const facts = { ...(vendor === "scripted" ? scripted[model] : undefined), ...override };
  const maxTokens = facts.maxTokens ?? Math.min(8192, Math.ceil((facts.contextWindow ?? Infinity) / 4));
  return {
    ...facts,
    contextWindow: facts.contextWindow ?? 4 * maxTokens,
    maxTokens,
    outputLimit: facts.maxTokens ?? Infinity,
    assumed: !facts.contextWindow && !facts.maxTokens,
    tools: facts.tools ?? true,
    images: facts.images ?? true,
  };
}

/** What `usage` costs in USD, or undefined when the price is unknown. */
export function costOf(usage: Usage, price: Price | undefined): number | undefined {
  if (!price) return undefined;
  const { input, output, cacheRead = input, cacheWrite = input } = price;
  const uncached = Math.max(0, usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens);
  const cached = usage.cacheReadTokens * cacheRead + usage.cacheWriteTokens * cacheWrite;
  return (uncached * input + cached + usage.outputTokens * output) / 1e6;
}
