import type { Json } from "../protocol.ts";
import type { WireMessage } from "./blocks.ts";

const MIN_BUDGET = 1024;
const budgets: Record<string, number> = { minimal: MIN_BUDGET, low: 2048, medium: 8192, high: 16_384 };

/** Claude accepts a reasoning effort from version 4.6 on. Earlier versions and other models need a token budget. */
export const takesEffort = (model: string) => /claude-[a-z]+-([5-9]|4[-.][6-9])\b/.test(model);

/** Converts a reasoning effort to the request's `thinking` field and the `effort` of its `output_config`. */
export function thinkingFor(effort: string, model: string, maxTokens: number): { thinking?: Json; effort?: string } {
  if (!effort) return {};
  if (effort === "none") return { thinking: { type: "disabled" } };
  if (takesEffort(model)) return { thinking: { type: "adaptive" }, effort: effort === "minimal" ? "low" : effort };
  // Thinking counts against the output limit, so half of that is kept for the answer.
  const budget = Math.max(MIN_BUDGET, Math.min(budgets[effort] ?? 32_000, maxTokens >> 1));
  return { thinking: { type: "enabled", budget_tokens: budget } };
}

/**
 * Turns budgeted thinking off where the provider would reject it: when the budget does not fit the output limit, or
 * within a tool loop that began without a thinking block from this endpoint.
 */
export function feasible(thinking: Json | undefined, messages: WireMessage[], maxTokens: number): Json | undefined {
  if (thinking?.type !== "enabled") return thinking;
  const holds = ({ content }: WireMessage, type: string) =>
    Array.isArray(content) && content.some((block) => block.type.endsWith(type));
  const prompt = messages.findLastIndex((message) => message.role === "user" && !holds(message, "tool_result"));
  const opening = messages.find(({ role }, index) => index > prompt && role === "assistant");
  if (maxTokens <= MIN_BUDGET || (opening && !holds(opening, "thinking"))) return undefined;
  return { ...thinking, budget_tokens: Math.min(Number(thinking.budget_tokens), maxTokens - 1) };
}
