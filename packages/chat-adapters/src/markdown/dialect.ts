/** A text style, defined by the markup that goes before and after the text. */
export interface Mark {
  readonly open: string;
  readonly close: string;
  /** What each further line of the text starts with. */
  readonly linePrefix?: string;
}

/** A platform's markup for each Markdown feature. */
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
  /** Escapes text so that it is not read as markup. `verbatim` is true for code and for a bare URL. */
  escape(text: string, verbatim: boolean): string;
}

export const around = (open: string, close = open): Mark => ({ open, close });

export const QUOTED_LINES: Mark = { open: "> ", close: "", linePrefix: "> " };

export function escapeAngles(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Inserts zero-width spaces so that backticks cannot close a code fence, for platforms that have no escape. */
export function defuseFences(text: string): string {
  return text.replace(/`(?=``)/g, "`\u200b").replace(/(?<=\u200b`)(?=`)/g, "\u200b");
}
