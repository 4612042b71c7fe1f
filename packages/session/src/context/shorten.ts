import { type Message, type Part, Role } from "@turnpike/contracts/message";
import { textOf, textPart, textsOf } from "@turnpike/contracts/parts";

/** The bounds on a tool result's length in a request, in characters. */
export const MAX_RESULT_LIMIT = 400_000;
export const MIN_RESULT_LIMIT = 200;

const GAP = "\n[… the middle is left out to fit the context …]\n";

/** Shortens text by cutting out its middle, since logs and listings often end with what matters. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const kept = Math.max(0, limit - GAP.length);
  const tail = Math.floor(kept / 3);
  return (text.slice(0, kept - tail) + GAP + text.slice(text.length - tail)).toWellFormed();
}

/** Shortens each tool result to `limit` characters. A message that needs no change is returned as it is. */
export function shortenResults(message: Message, limit: number): Message {
  const isLong = ({ kind }: Part) => kind?.$case === "toolResult" && textOf(kind.value.parts).length > limit;
  if (message.role !== Role.TOOL || !message.parts.some(isLong)) return message;
  const parts = message.parts.map((part): Part => {
    if (part.kind?.$case !== "toolResult" || !isLong(part)) return part;
    const result = part.kind.value;
    const media = result.parts.filter(({ kind }) => kind?.$case !== "text");
    const shortened = [textPart(shorten(textsOf(result.parts).join("\n"), limit)), ...media];
    return { ...part, kind: { $case: "toolResult", value: { ...result, parts: shortened } } };
  });
  return { ...message, parts };
}
