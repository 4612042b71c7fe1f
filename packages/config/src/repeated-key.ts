import JSON5 from "json5";

/** Matches a JSON5 comment, a string, a bare word, a brace or a colon. */
const TOKEN =
  /\/\/[^\n\r\u2028\u2029]*|\/\*.*?\*\/|"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|[^\s{}[\]:,/"']+|[{}:]/gs;

/** Throws if an object in this valid JSON5 text has a duplicate key. The parser would silently drop the first value. */
export function refuseRepeatedKey(text: string): void {
  const lineOf = (index: number) => text.slice(0, index).split("\n").length;
  const objects: Map<string, number>[] = [];
  let [word, wordIndex] = ["", 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "{") objects.push(new Map());
    else if (token === "}") objects.pop();
    else if (token === ":") {
      const key = /^["']/.test(word) ? JSON5.parse<string>(word) : word;
      const first = objects.at(-1)?.get(key);
      if (first !== undefined) {
        throw new Error(`"${key}" stands twice, on lines ${lineOf(first)} and ${lineOf(wordIndex)}. Merge the two.`);
      }
      objects.at(-1)?.set(key, wordIndex);
    } else if (!token.startsWith("/")) [word, wordIndex] = [token, index];
  }
}
