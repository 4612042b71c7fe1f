import { TurnpikeError } from "@turnpike/contracts/error";

const MAX_DEPTH = 200;
/** Objects and arrays are limited because each takes far more memory and time than its two bytes of text suggest. */
const MAX_CONTAINERS = 2_000_000;

const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/**
 * The byte range of an object in one of the body's top-level arrays, such as `messages`, and the number of objects and
 * arrays that it consists of.
 */
export interface JsonSpan {
  readonly start: number;
  readonly end: number;
  readonly containers: number;
}

/**
 * Checks JSON before it is parsed, and throws if it is deep enough to overflow the stack of code that walks it, or has
 * enough objects and arrays to fill the heap. Returns the body's first spans, up to `wanted` of them.
 */
export function checkShape(json: Buffer, wanted = 0): JsonSpan[] {
  const spans: JsonSpan[] = [];
  let [depth, containers] = [0, 0];
  let [start, containersBefore] = [0, 0];
  let inList = false;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at);
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
      const endsSpan = depth-- === 3 && inList && byte === CLOSE_OBJECT;
      if (endsSpan && spans.length < wanted)
        spans.push({ start, end: at + 1, containers: containers - containersBefore });
    } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      if (++depth === 2) inList = byte === OPEN_ARRAY;
      else if (depth === 3) [start, containersBefore] = [at, containers];
      checkLimits(depth, ++containers);
    }
  }
  return spans;
}

function checkLimits(depth: number, containers: number): void {
  if (depth > MAX_DEPTH) {
    throw new TurnpikeError("invalid", "nested_too_deeply", `A body is nested at most ${MAX_DEPTH} levels deep.`);
  }
  if (containers > MAX_CONTAINERS) {
    throw new TurnpikeError("too_large", "body_too_large", `A body has at most ${MAX_CONTAINERS} objects and arrays.`);
  }
}

/** Finds a string's closing quote. It scans a few bytes in a loop, and uses the native `indexOf` for long strings. */
function endOfString(json: Buffer, start: number): number {
  let at = start + 1;
  for (;;) {
    for (const stop = Math.min(at + 16, json.length); at < stop; at++) {
      if (json[at] === QUOTE) return at;
      if (json[at] === BACKSLASH) at++;
    }
    const quote = json.indexOf(QUOTE, at);
    if (quote < 0) return json.length;
    let backslashes = 0;
    while (quote - backslashes > at && json[quote - backslashes - 1] === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote;
    at = quote + 1;
  }
}
