import { chinese } from "./cues/chinese.ts";
import type { Cue } from "./cues/cue.ts";
import { english } from "./cues/english.ts";
import { type Match, phraseFinder } from "./phrases.ts";
import { type Excerpt, isChinese } from "./text.ts";

/** A message with its cues found. */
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

/** About how many English words would say as much. */
export function size(words: readonly string[]): number {
  return words.reduce((sum, word) => sum + (isChinese(word) ? 0.6 : 1), 0);
}

/** The words that say what the message is about. */
export function substance(message: Reading): string[] {
  const kept = [...message.words];
  for (const { kind, start, end } of message.cues) if (CONVERSATIONAL.has(kind)) kept.fill("", start, end);
  return kept.filter(Boolean);
}

/** What two texts on one subject have in common: words, and pairs of Chinese characters. */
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
