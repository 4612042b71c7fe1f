import { around, type Dialect, escapeAngles } from "../markdown/dialect.ts";

const tag = (name: string) => around(`<${name}>`, `</${name}>`);

/** The Bot API's HTML mode. Telegram has no way to ping a whole group. */
export const dialect: Dialect = {
  limit: 4096,
  bold: tag("b"),
  italic: tag("i"),
  strike: tag("s"),
  quote: tag("blockquote"),
  code: () => tag("code"),
  codeBlock: (language) =>
    language ? around(`<pre><code class="language-${language}">`, "</code></pre>") : tag("pre"),
  link: (url) => around(`<a href="${escapeAngles(url)}">`, "</a>"),
  escape: escapeAngles,
};
