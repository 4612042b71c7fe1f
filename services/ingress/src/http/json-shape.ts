import { TurnpikeError } from "@turnpike/contracts/error";

const MAX_DEPTH = 200;
/** Each takes far more memory and time than its two bytes of text. */
const MAX_CONTAINERS = 2_000_000;

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** Refuses JSON that would overflow the stack of whatever walks it, or fill the heap, before it is parsed. */
export function checkShape(json: string): void {
  let depth = 0;
  let containers = 0;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = endOfString(json, at);
    else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) depth--;
    else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
      if (++depth > MAX_DEPTH) {
        throw new TurnpikeError("invalid", "nested_too_deeply", `A body is nested at most ${MAX_DEPTH} levels deep.`);
      }
      if (++containers > MAX_CONTAINERS) {
        const message = `A body has at most ${MAX_CONTAINERS} objects and arrays.`;
        throw new TurnpikeError("too_large", "body_too_large", message);
      }
    }
  }
}

function endOfString(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at !== -1; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}
