import { count, has, type Reading, read, size } from "./reading.ts";
import { excerpt } from "./text.ts";

/** Where an instruction ends and the text that it is about begins. */
const MATERIAL = /[:：\n"“「]/;
const LIST_ITEM = /^ {0,4}(?:\d{1,2}[.)、]|[-*•] )/gm;

/**
 * The untrained log-odds that a message asks for simple work. The threshold of 0.8 lies at 1.39, so a short message
 * passes unless something speaks against it, and a long one only if it names a small job.
 */
export function ruleLogOdds(whole: Reading): number {
  const message = instruction(whole);
  const bounded = has(message, "smallJob", "textJob", "lookup");
  const working = has(message, "hardWork", "openWork");
  const symptoms = count(message, "symptom");
  // "What is a deadlock?" and "rename the scheduler" only mention their subject.
  const mentioned = bounded && !working && size(message.words) <= 16;

  const against =
    2.4 * tapering(count(message, "hardWork")) +
    (mentioned ? 0.3 : 1.3) * tapering(count(message, "hardSubject")) +
    (mentioned ? 0.5 : 1.3) * tapering(symptoms) +
    1.1 * tapering(count(message, "breadth")) +
    0.6 * tapering(count(message, "openWork")) +
    0.5 * tapering(Math.max(0, (message.text.match(LIST_ITEM)?.length ?? 0) - 1)) +
    0.75 * Math.log2(Math.max(1, wholeSize(message) / 11));
  const small = has(message, "hardWork") ? 0 : bounded ? 0.8 : has(message, "greeting", "praise") ? 0.3 : 0;
  // Even a routine job on a very long text is not a small one.
  const material = message === whole ? 0 : 0.4 * Math.log2(Math.max(1, wholeSize(whole) / 500));
  return Math.max(-4, 2.3 + small - against - material);
}

/** Of "Translate: the server crashed", only "Translate". */
function instruction(message: Reading): Reading {
  if (!has(message, "textJob")) return message;
  const end = message.text.search(MATERIAL);
  if (end < 0) return message;
  const opening = read(excerpt(message.text.slice(0, end)));
  return has(opening, "textJob") ? opening : message;
}

function wholeSize({ words, text, length }: Reading): number {
  return Math.max(size(words), text.length / 12) * (length / Math.max(1, text.length));
}

/** The second sign of one kind adds less than the first. */
function tapering(signs: number): number {
  return Math.log2(1 + signs);
}
