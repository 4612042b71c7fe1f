import type { Json } from "./protocol.ts";

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** Below this, serialising is quicker than searching. */
const WORTH_SEARCHING_BYTES = 8192;

/** A copy with the field set, or the object itself if it has that value, so that `serialise` knows it again. */
export function withField<Holder, Field extends keyof Holder>(
  holder: Holder,
  field: Field,
  value: Holder[Field],
): Holder {
  return holder[field] === value ? holder : { ...holder, [field]: value };
}

/**
 * `sent` as JSON. It is a changed copy of `body`, which was parsed from `bytes`. Nearly all of a large body is messages
 * and tools that have not changed, and these are copied from the bytes, which is several times quicker.
 */
export function serialise(sent: Json, body: Readonly<Json>, bytes: Buffer | undefined): string | Buffer {
  if (!bytes || bytes.length < WORTH_SEARCHING_BYTES) return JSON.stringify(sent);
  const lists = findLists(bytes);
  const pieces: Buffer[] = [];
  let text = "{";
  let comma = "";
  for (const [name, value] of Object.entries(sent)) {
    if (value === undefined) continue;
    text += `${comma}${JSON.stringify(name)}:`;
    comma = ",";
    const [given, marks] = [body[name], lists.get(name)];
    if (!marks || !Array.isArray(given) || !Array.isArray(value)) {
      text += JSON.stringify(value);
      continue;
    }
    const places = new Map(given.map((element, place) => [element, place]));
    text += "[";
    for (let index = 0; index < value.length; ) {
      if (index > 0) text += ",";
      const first = places.get(value[index++]);
      if (first === undefined) {
        text += JSON.stringify(value[index - 1]);
        continue;
      }
      let next = first + 1;
      for (; index < value.length && value[index] === given[next]; index++) next++;
      pieces.push(Buffer.from(text), bytes.subarray((marks[first] ?? 0) + 1, marks[next]));
      text = "";
    }
    text += "]";
  }
  return Buffer.concat([...pieces, Buffer.from(`${text}}`)]);
}

/** For each list in a valid JSON object, the places of its brackets and of the commas between its elements. */
function findLists(bytes: Buffer): Map<string, number[]> {
  const lists = new Map<string, number[]>();
  let marks: number[] = [];
  let depth = 0;
  let [nameStart, nameEnd] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      nameStart = at;
      nameEnd = at = endOfString(bytes, at);
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (++depth !== 2) continue;
      marks = [at];
      // As in JSON.parse, the last of two fields with one name counts.
      if (byte === OPEN_LIST) lists.set(JSON.parse(bytes.toString("utf8", nameStart, nameEnd + 1)), marks);
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      if (depth-- === 2) marks.push(at);
    } else if (byte === COMMA && depth === 2) marks.push(at);
  }
  return lists;
}

/** Short strings are walked, and long ones searched natively. */
function endOfString(bytes: Buffer, start: number): number {
  let at = start + 1;
  for (;;) {
    for (const stop = at + 32; at < stop; at++) {
      if (bytes[at] === QUOTE) return at;
      if (bytes[at] === BACKSLASH) at++;
    }
    const quote = bytes.indexOf(QUOTE, at);
    if (quote < 0) return bytes.length;
    let slashes = 0;
    while (quote - slashes > at && bytes[quote - slashes - 1] === BACKSLASH) slashes++;
    if (slashes % 2 === 0) return quote;
    at = quote + 1;
  }
}
