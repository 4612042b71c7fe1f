import { has, type Reading, read, size, substance } from "./reading.ts";
import { excerpt } from "./text.ts";

/** How many opening characters are searched. Later in a message, words of rejection are usually in pasted text. */
const OPENING = 160;
const MAX_CLAUSES = 4;
const CLAUSE_END = /[,.;:!?\n，。；：！？—]+/;
const PLAIN_NO = ["no", "nope", "不是"];

/** Whether the message opens by saying that the last answer was wrong or unhelpful. */
export function rejects(message: Reading): boolean {
  if (!has(message, "rejection", "complaint") || message.cues[0]?.kind === "textJob") return false;
  const clauses = message.text.slice(0, OPENING).split(CLAUSE_END, MAX_CLAUSES);
  return clauses.some((text, index) => {
    const clause = read(excerpt(text));
    if (statesRejection(clause)) return true;
    if (index > 0 && size(substance(message)) > 2) return false;
    // A plain "no" usually answers a question.
    if (PLAIN_NO.includes(clause.words.join(""))) return has(message, "resume");
    const complaints = clause.cues.filter(({ kind }) => kind === "complaint");
    const worded = complaints.some(({ start, end }) => !PLAIN_NO.includes(clause.words.slice(start, end).join("")));
    return worded && size(substance(clause)) < 1;
  });
}

function statesRejection({ cues, words }: Reading): boolean {
  return cues.some(({ kind, start }, index) => {
    if (kind !== "rejection") return false;
    const before = cues[index - 1];
    if (before?.kind === "supposition" && start - before.end < 3) return false;
    // After a noun, as in "a link that doesn't work", the words are not about the answer.
    const afterNoun = start > 0 && (before?.end !== start || before.kind === "largeThing");
    return !(words[start] === "that" && afterNoun);
  });
}
