import { createRequire } from "node:module";
import { LRUCache } from "lru-cache";

type Tokenizer = typeof import("gpt-tokenizer/encoding/o200k_base");

/** A longer text is sampled, so that no count holds the event loop for more than some tens of milliseconds. */
const SAMPLES = 32;
const SAMPLE_LENGTH = 1024;
/** By default, the tokenizer throws on text that contains a special token. This option treats it as plain text. */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

const counts = new LRUCache<string, number>({ maxSize: 4_000_000, sizeCalculation: (_, text) => text.length + 100 });
let tokenizer: Tokenizer | undefined;

/** Counts a text's tokens in the o200k encoding. The tokenizer takes about 70 MB, so it loads on first use. */
export function countTokens(text: string): number {
  if (text.length > SAMPLES * SAMPLE_LENGTH) return sampled(text);
  tokenizer ??= load();
  const count = counts.get(text) ?? tokenizer.countTokens(text, AS_PLAIN_TEXT);
  counts.set(text, count);
  return count;
}

function load(): Tokenizer {
  const loaded: Tokenizer = createRequire(import.meta.url)("gpt-tokenizer/encoding/o200k_base");
  // The tokenizer caches 100,000 words by default, and each can keep the whole text that it was sliced from in memory.
  loaded.setMergeCacheSize(2000);
  return loaded;
}

function sampled(text: string): number {
  const stride = text.length / SAMPLES;
  let tokens = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    const start = Math.floor(sample * stride + (stride - SAMPLE_LENGTH) / 2);
    // Copy the slice, because as a cache key it would otherwise keep the whole text in memory.
    tokens += countTokens(structuredClone(text.slice(start, start + SAMPLE_LENGTH)));
  }
  return Math.ceil((tokens * stride) / SAMPLE_LENGTH);
}
