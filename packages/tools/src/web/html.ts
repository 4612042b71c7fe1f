import { Parser } from "htmlparser2";

const UNSEEN = /^(script|style|template|svg|noscript|iframe)$/;
const BLOCK = /^(p|div|br|hr|tr|ul|ol|dl|dt|dd|pre|table|title|section|article|header|footer|nav|main|blockquote)$/;
/** The parser's cost for a tag grows with its depth. */
const MAX_DEPTH = 2000;

/** Extracts a page's visible text while it streams in, with headings, lists and links written as Markdown. */
export async function pageText(html: AsyncIterable<string>, pageUrl: string): Promise<string> {
  const pieces: string[] = [];
  /** A stack of the closing text for each open element. */
  const endings: string[] = [];
  let [unseen, preformatted] = [0, 0];
  const write = (text: string) => unseen === 0 && text && pieces.push(text);
  const parser = new Parser({
    onopentag(tag, attributes) {
      if (endings.length === MAX_DEPTH) throw new Error(`its elements are nested more than ${MAX_DEPTH} deep`);
      if (UNSEEN.test(tag)) unseen++;
      if (tag === "pre") preformatted++;
      const [opening, ending] = marksOf(tag, attributes, pageUrl);
      write(opening);
      endings.push(ending);
    },
    onclosetag(tag) {
      write(endings.pop() ?? "");
      if (UNSEEN.test(tag)) unseen--;
      if (tag === "pre") preformatted--;
    },
    ontext(text) {
      const spaced = /[ \n]$/.test(pieces.at(-1)?.slice(-1) ?? " ");
      write(preformatted > 0 ? text : (spaced ? text.trimStart() : text).replace(/\s+/g, " "));
    },
  });
  for await (const chunk of html) parser.write(chunk);
  parser.end();
  const lines = pieces.join("").split("\n");
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join("\n");
}

function marksOf(tag: string, { href, alt }: Record<string, string>, pageUrl: string): [string, string] {
  if (/^h[1-6]$/.test(tag)) return [`\n${"#".repeat(Number(tag[1]))} `, "\n"];
  if (tag === "li") return ["\n- ", "\n"];
  if (tag === "td" || tag === "th") return ["| ", " "];
  if (tag === "img") return [alt ? `[image: ${alt}]` : "", ""];
  const link = tag === "a" && href && !href.startsWith("#") ? URL.parse(href, pageUrl) : undefined;
  if (link?.protocol.startsWith("http")) return ["[", `](${link})`];
  return BLOCK.test(tag) ? ["\n", "\n"] : ["", ""];
}
