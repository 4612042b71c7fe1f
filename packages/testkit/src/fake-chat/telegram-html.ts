const TAGS = ["b", "i", "u", "s", "a", "code", "pre", "blockquote"];
const ENTITIES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"' };

/** Returns the text that Telegram would display for a message in HTML mode. Throws if Telegram would reject it. */
export function readTelegramHtml(html: string): string {
  const open: string[] = [];
  const text = html.replace(/<(\/?)(\w+)(?: (?:href|class)="[^"<>]*")?>|&\w+;|[<>&]/g, (token, closes, tag) => {
    if (!tag) {
      const character = ENTITIES[token];
      if (character) return character;
      throw new Error(`can't parse entities: unescaped ${token}`);
    }
    if (closes && open.pop() !== tag) throw new Error(`can't parse entities: unmatched end tag ${tag}`);
    if (closes) return "";
    const isInCode = open.includes("code") || (open.includes("pre") && tag !== "code");
    if (!TAGS.includes(tag) || isInCode || (tag === "blockquote" && open.includes(tag))) {
      throw new Error(`can't parse entities: unsupported start tag ${tag}`);
    }
    open.push(tag);
    return "";
  });
  if (open.length > 0) throw new Error(`can't parse entities: can't find end tag ${open.at(-1)}`);
  if (!text.isWellFormed()) throw new Error("text must be encoded in UTF-8");
  if (text.trim() === "") throw new Error("message text is empty");
  if (text.length > 4096) throw new Error("message is too long");
  return text;
}
