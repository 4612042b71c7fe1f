import { around, type Dialect, defuseFences, QUOTED_LINES } from "../markdown/dialect.ts";

/** Discord's subset of Markdown. Pings are turned off in each request, and not in the text. */
export const dialect: Dialect = {
  limit: 2000,
  bold: around("**"),
  italic: around("*"),
  strike: around("~~"),
  quote: QUOTED_LINES,
  code: (text) => (text.includes("`") ? around("`` ", " ``") : around("`")),
  codeBlock: (language) => around(`\`\`\`${language}\n`, "\n```"),
  link: (url) => around("[", `](${url.replaceAll("(", "%28").replaceAll(")", "%29")})`),
  escape: (text, verbatim) => (verbatim ? defuseFences(text) : text.replace(/[\\*_~`|[\]]|^[#>-]/gm, "\\$&")),
};
