import type { ClientPrompt } from "@turnpike/client-protocols";
import type { ModelInfo } from "@turnpike/providers";
import { estimateTokens, type TokenEstimate } from "@turnpike/session";
import { countTokens } from "@turnpike/tokens";
import type { RequestRelation } from "./recognise.ts";

/** Counts a prompt's tokens with the tokenizer. */
export function countPrompt(prompt: ClientPrompt): number {
  return estimateTokens(prompt, { countTokens, needsCount: () => true }).total;
}

/** Estimates a prompt's tokens, precisely enough to tell which of the models it fits. */
export function sizeOf(prompt: ClientPrompt, models: readonly ModelInfo[], relation?: RequestRelation): TokenEstimate {
  const limits = models
    .filter(({ assumed }) => !assumed)
    .map(({ contextWindow, maxTokens, outputLimit }) => {
      return contextWindow - Math.min(prompt.maxTokens ?? maxTokens, outputLimit);
    });
  const earlier = relation?.kind === "continued" ? relation.from : undefined;
  const anchor = earlier && { bytes: earlier.promptBytes, tokens: earlier.promptTokens };
  return estimateTokens(prompt, { countTokens, limits, anchor, continuesAnchor: true });
}
