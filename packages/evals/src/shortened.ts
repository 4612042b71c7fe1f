import type { Part } from "@turnpike/contracts/message";
import { callsOf, textOf, textPart } from "@turnpike/contracts/parts";
import { shorten } from "@turnpike/session";

const MAX_CHARACTERS = 8000;
const MAX_CALLS = 16;
const MAX_NAME_LENGTH = 200;

/** An answer's text and calls, cut to the size at which a run keeps and shows them. A note marks each cut. */
export function shortened(parts: readonly Part[]): Part[] {
  const [text, calls] = [textOf(parts), callsOf(parts)];
  const shown = calls.slice(0, MAX_CALLS).map(({ name, arguments: written }, _, { length }): Part => {
    const cut = shorten(written, Math.floor(MAX_CHARACTERS / length));
    return { kind: { $case: "toolCall", value: { id: "", name: shorten(name, MAX_NAME_LENGTH), arguments: cut } } };
  });
  const note = calls.length > MAX_CALLS ? [textPart(`\n[${calls.length - MAX_CALLS} more calls are left out.]`)] : [];
  return [...(text ? [textPart(shorten(text, MAX_CHARACTERS))] : []), ...note, ...shown];
}
