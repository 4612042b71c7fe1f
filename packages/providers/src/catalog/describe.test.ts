import { expect, test } from "vitest";
import { modelsFor } from "../models.fixture.ts";
import { costOf } from "./cost.ts";

const providers = {
  acme: { baseUrl: "https://acme.example/v1", models: { short: { maxTokens: 1000 }, narrow: { contextWindow: 8000 } } },
  openai: { models: { "gpt-4o-mini": { contextWindow: 50_000, price: { input: 1, output: 2 } } } },
  ollama: { models: { big: { contextWindow: 131_072 } } },
};

test.each([
  ["claude/claude-haiku-4-5", 200_000, 32_000, 1],
  ["openai/gpt-4o-2099-01-01", 128_000, 16_384, 2.5],
  ["openai/gpt-4o-mini", 50_000, 12_500, 1],
  ["acme/gpt-4o", 128_000, 16_384, undefined],
  ["acme/unheard-of", 32_768, 8192, undefined],
  ["acme/short", 4000, 1000, undefined],
  ["acme/narrow", 8000, 2000, undefined],
  ["ollama/llama3.2", 4096, 1024, undefined],
  ["ollama/big", 131_072, 8192, undefined],
])("%s has a window of %i, keeps %i for the answer, and costs %s", (name, ...expected) => {
  const { contextWindow, maxTokens, price } = modelsFor(providers).describe(name);
  expect([contextWindow, maxTokens, price?.input]).toStrictEqual(expected);
});

test("Ollama's window follows the server's own variable", () => {
  const { describe } = modelsFor({}, { env: { OLLAMA_CONTEXT_LENGTH: "64000" } });
  expect(describe("ollama/llama3.2").contextWindow).toBe(64_000);
});

test("a long prompt costs its tier's price, and an hour's cache twice the input price", () => {
  const price = { input: 1, output: 2, cacheWrite: 1.25, tiers: [{ above: 1_000_000, input: 10, output: 20 }] };
  const usage = { inputTokens: 1_000_000, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  expect(costOf(usage, price)).toBe(1);
  expect(costOf({ ...usage, inputTokens: 2_000_000, outputTokens: 1_000_000 }, price)).toBe(40);
  expect(costOf({ ...usage, cacheWriteTokens: 1_000_000 }, price, 500_000)).toBe(1.625);
});
