/** A style, as what is written around its text. */
export interface Mark {
  readonly open: string;
  readonly close: string;
  /** What each further line of the text starts with. */
  readonly linePrefix?: string;
}

/** How a platform writes what Markdown can say. */
export interface Dialect {
  /** The longest message, in UTF-16 code units with its markup. */
  readonly limit: number;
  readonly bold: Mark;
  readonly italic: Mark;
  readonly strike: Mark;
  readonly quote: Mark;
  code(text: string): Mark;
  codeBlock(language: string): Mark;
  link(url: string): Mark;
  /** Makes text mean only itself. In code, and in an address that stands alone, it is `verbatim`. */
  escape(text: string, verbatim: boolean): string;
}

export const around = (open: string, close = open): Mark => ({ open, close });

export const QUOTED_LINES: Mark = { open: "> ", close: "", linePrefix: "> " };

export function escapeAngles(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Where no escape exists, a zero-width space keeps backticks from closing a fence. */
export function defuseFences(text: string): string {
  return text.replace(/`(?=``)/g, "`\u200b").replace(/(?<=\u200b`)(?=`)/g, "\u200b");
}
