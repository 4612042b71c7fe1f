import { count, has, type Reading, read, size } from "./reading.ts";
import { excerpt } from "./text.ts";

const QUOTATION = /"[^"]*"|“[^“”]*”|「[^「」]*」/g;
const COLON = /:(?!\/|\d)|：/;
const PAUSE = /[:：\n。?？]|\. /;
const LIST_ITEM = /^ {0,4}(?:\d{1,2}[.)、]|[-*•] )/gm;

/**
 * Returns the untrained log-odds that a message asks for simple work. A threshold of 0.8 corresponds to 1.39. No list
 * of phrases covers every kind of hard work, so a message of more than a few words reaches that threshold only if it
 * has a cue for easy work.
 */
export function ruleLogOdds(whole: Reading): number {
  const message = instruction(whole);
  // Even a routine job on a very long text is not a small one.
  const material = message === whole ? 0 : 0.4 * Math.log2(Math.max(1, wholeSize(whole) / 500));
  const length = 0.7 * Math.log2(Math.max(1, wholeSize(message) / 5));
  return Math.max(-4, 1.8 + ease(message) - difficulty(message) - length - material);
}

function ease(message: Reading): number {
  if (has(message, "hardWork")) return 0;
  if (has(message, "smallJob", "textJob", "lookup")) return 1.6;
  // An everyday word counts only where the request is made: at the start, or at the end, as in Chinese questions.
  const prominent = (start: number) => start < 6 || start >= message.words.length - 3;
  const routine = message.cues.filter(({ kind, start }) => kind === "routine" && prominent(start)).length;
  if (routine > 0) return routine === 1 ? 1.2 : 1.6;
  return has(message, "greeting", "praise") ? 0.8 : 0;
}

function difficulty(message: Reading): number {
  const open = count(message, "openWork");
  const working = has(message, "hardWork", "openWork", "breadth");
  // "What is a deadlock?" and "rename the scheduler" only mention their subject.
  const mentions = has(message, "smallJob", "lookup") && !working && size(message.words) <= 16;
  const listed = message.text.match(LIST_ITEM)?.length ?? 0;
  return (
    2.2 * tapering(count(message, "hardWork")) +
    (mentions ? 0.3 : 1.5) * tapering(count(message, "hardSubject")) +
    (mentions ? 0.6 : 1.5) * tapering(count(message, "symptom")) +
    1.2 * tapering(count(message, "breadth")) +
    0.5 * tapering(open) +
    (open > 0 ? 1 : 0.2) * tapering(count(message, "largeThing")) +
    0.5 * tapering(Math.max(0, listed - 1))
  );
}

/** Strips the material from a job on a text, leaving the instruction: "Translate: it crashed" becomes "Translate". */
function instruction(message: Reading): Reading {
  if (!has(message, "textJob")) return message;
  const unquoted = message.text.replace(QUOTATION, " ");
  const end = unquoted.search(has(message, "material") ? PAUSE : COLON);
  if (end < 0 && unquoted === message.text) return message;
  const rest = read(excerpt(end < 0 ? unquoted : unquoted.slice(0, end)));
  return has(rest, "textJob") ? rest : message;
}

function wholeSize({ words, text, length }: Reading): number {
  return Math.max(size(words), text.length / 12) * (length / Math.max(1, text.length));
}

/** Gives diminishing returns: each further cue of one kind adds less than the one before. */
function tapering(signs: number): number {
  return Math.log2(1 + signs);
}
