import { around, type Dialect, defuseFences, escapeAngles, QUOTED_LINES } from "../markdown/dialect.ts";

/** Slack's mrkdwn. Every ping starts with "<", so escaped text cannot ping. The limit is that of a section block. */
export const dialect: Dialect = {
  limit: 3000,
  bold: around("*"),
  italic: around("_"),
  strike: around("~"),
  quote: QUOTED_LINES,
  code: (text) => around(text.includes("`") ? "" : "`"),
  codeBlock: () => around("```\n", "\n```"),
  link: (url) => around(`<${escapeAngles(url)}|`, ">"),
  escape: (text) => defuseFences(escapeAngles(text)),
};
