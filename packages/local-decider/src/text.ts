import type { DigestPart } from "@turnpike/contracts/decision";

/** A message cut to a bounded size, so that the cost of analysing it does not grow with the input. */
export interface Excerpt {
  /** The whole text, or only its start and end, because people put the request before or after what they paste. */
  readonly text: string;
  /** The length of the whole original text, in UTF-16 code units. */
  readonly length: number;
  readonly words: readonly string[];
}

/** How much of the start and of the end of a long text is kept, measured in Latin letters. */
const HEAD = 1000;
const TAIL = 500;
/** A Chinese character carries about as much meaning, and costs about as much to analyse, as this many letters. */
const CHINESE_WIDTH = 4;
/** The most words that are kept. An excerpt of prose stays under this limit, but a hex dump does not. */
const MAX_WORDS = 400;
const MAX_PARTS = 8;

/** Matches a Chinese character, a number or a run of letters. The alternatives never overlap, so nothing backtracks. */
const WORD = /[\u3400-\u9fff]|[0-9]+|[a-z\u00df-\u1fff\u3040-\u30ff\uac00-\ud7af]+/g;

/** Matches a long run of combining marks. No script needs so many, and normalising them takes quadratic time. */
const PILED_MARKS = /\p{M}{8,}/gu;

/** Shortens, normalises and splits a text. Pass `length` if `whole` was already cut from a longer text. */
export function excerpt(whole: string, length = whole.length): Excerpt {
  const kept = shorten(whole);
  const text = kept.replace(PILED_MARKS, "").trim().normalize();
  return { text, length: length - kept.length + text.length, words: words(text) };
}

export function excerptOfParts(parts: readonly DigestPart[]): Excerpt {
  const texts = ends(parts, MAX_PARTS).flatMap(({ kind }) => (kind?.$case === "text" ? [kind.value] : []));
  const breaks = Math.max(0, texts.length - 1);
  const length = texts.reduce((sum, text) => sum + text.length, breaks);
  return excerpt(texts.map(shorten).join("\n"), length);
}

function shorten(text: string): string {
  if (text.length * CHINESE_WIDTH <= HEAD + TAIL) return text;
  const [head, tail] = [reach(text, 0, 1, HEAD), reach(text, text.length - 1, -1, TAIL)];
  return head + tail + 1 >= text.length ? text : `${text.slice(0, head)}\n${text.slice(-tail)}`;
}

/** Counts the characters that fill `width` Latin letters, starting at `from` and moving in `direction`. */
function reach(text: string, from: number, direction: 1 | -1, width: number): number {
  let taken = 0;
  for (let left = width; left > 0 && taken < text.length; taken++) {
    left -= text.charCodeAt(from + direction * taken) >= 0x3400 ? CHINESE_WIDTH : 1;
  }
  return taken;
}

function ends<T>(items: readonly T[], count: number): readonly T[] {
  return items.length <= count ? items : [...items.slice(0, count / 2), ...items.slice(-count / 2)];
}

/** Splits text into lower-case stems. Chinese has no spaces, so each character is a word, and phrases span several. */
export function words(text: string): string[] {
  return ends(text.toLowerCase().replace(/['’]/g, "").match(WORD) ?? [], MAX_WORDS).map(stem);
}

/** A minimal stemmer: just enough to give "crash", "crashes", "crashed" and "crashing" the same stem. */
function stem(word: string): string {
  if (word.length < 4) return word;
  let end = word.length;
  if (word[end - 1] === "s" && word[end - 2] !== "s") end -= 1;
  if (end > 5 && word.startsWith("ing", end - 3)) end -= 3;
  else if (end > 4 && word.startsWith("ed", end - 2)) end -= 2;
  else if (end > 4 && word[end - 1] === "e") end -= 1;
  if (end > 4 && word[end - 1] === word[end - 2]) end -= 1;
  return word.slice(0, end);
}

export function isChinese(word: string): boolean {
  const code = word.charCodeAt(0);
  return code >= 0x3400 && code <= 0x9fff;
}
