import { createRequire } from "node:module";
import { LRUCache } from "lru-cache";

type Tokenizer = typeof import("gpt-tokenizer/encoding/o200k_base");

/** A longer text is sampled, so that no count holds the event loop for more than some tens of milliseconds. */
const SAMPLES = 32;
const SAMPLE_LENGTH = 1024;
/** By default, text that spells a special token makes the tokenizer throw. */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

const counts = new LRUCache<string, number>({ maxSize: 4_000_000, sizeCalculation: (_, text) => text.length + 100 });
let tokenizer: Tokenizer | undefined;

/** A text's tokens in o200k. The tokenizer takes about 70 MB, so it loads on first use. */
export function countTokens(text: string): number {
  if (text.length > SAMPLES * SAMPLE_LENGTH) return sampled(text);
  tokenizer ??= load();
  const count = counts.get(text) ?? tokenizer.countTokens(text, AS_PLAIN_TEXT);
  counts.set(text, count);
  return count;
}

function load(): Tokenizer {
  const loaded: Tokenizer = createRequire(import.meta.url)("gpt-tokenizer/encoding/o200k_base");
  // It remembers 100,000 words by default, and each may keep the whole text that it was cut from alive.
  loaded.setMergeCacheSize(2000);
  return loaded;
}

function sampled(text: string): number {
  const stride = text.length / SAMPLES;
  let tokens = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    const start = Math.floor(sample * stride + (stride - SAMPLE_LENGTH) / 2);
    // A slice would keep the whole text alive in the cache.
    tokens += countTokens(structuredClone(text.slice(start, start + SAMPLE_LENGTH)));
  }
  return Math.ceil((tokens * stride) / SAMPLE_LENGTH);
}
