import { chinese } from "./cues/chinese.ts";
import type { Cue } from "./cues/cue.ts";
import { english } from "./cues/english.ts";
import { type Match, phraseFinder } from "./phrases.ts";
import { type Excerpt, isChinese } from "./text.ts";

/** A message's excerpt, together with the cue phrases that were found in it. */
export interface Reading extends Excerpt {
  readonly cues: readonly Match<Cue>[];
}

const findCues = phraseFinder([english, chinese]);

/** Cues that manage the conversation and name no work. */
const CONVERSATIONAL: ReadonlySet<Cue> = new Set([
  "greeting",
  "praise",
  "assent",
  "resume",
  "rejection",
  "complaint",
  "reference",
  "newTopic",
  "supposition",
  "filler",
]);

/** Finds the English and Chinese cue phrases in a message. */
export function read(message: Excerpt): Reading {
  return { ...message, cues: findCues(message.words) };
}

export function count(message: Reading, cue: Cue): number {
  let total = 0;
  for (const { kind } of message.cues) if (kind === cue) total++;
  return total;
}

export function has(message: Reading, ...cues: Cue[]): boolean {
  return message.cues.some(({ kind }) => cues.includes(kind));
}

/** Estimates the length of a text in English words. A Chinese character counts as less than one word. */
export function size(words: readonly string[]): number {
  return words.reduce((sum, word) => sum + (isChinese(word) ? 0.6 : 1), 0);
}

/** Returns the words that say what the message is about, leaving out the conversational phrases. */
export function substance(message: Reading): string[] {
  const kept = [...message.words];
  for (const { kind, start, end } of message.cues) if (CONVERSATIONAL.has(kind)) kept.fill("", start, end);
  return kept.filter(Boolean);
}

/** Returns the terms by which the subjects of two texts are compared: words, and pairs of Chinese characters. */
export function terms(message: Reading): Set<string> {
  const found = new Set<string>();
  let previous = "";
  for (const word of substance(message)) {
    if (!isChinese(word)) found.add(word);
    else if (isChinese(previous)) found.add(previous + word);
    previous = word;
  }
  return found;
}
