import { readTelegramHtml } from "@turnpike/testkit/fake-chat/telegram-html";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { dialect as discord } from "../discord/dialect.ts";
import { dialect as slack } from "../slack/dialect.ts";
import { dialect as telegram } from "../telegram/dialect.ts";
import { toPieces } from "./pieces.ts";

const pieces = (markdown, dialect, limit = dialect.limit) => [...toPieces(markdown, { ...dialect, limit })];
const FAMILY = "👩‍👩‍👧‍👦";

test.each([
  ["**a *b***", "<b>a <i>b</i></b>", "*a _b_*", "**a *b***"],
  ["# Title\r\n\r\n~~x~~", "<b>Title</b>\n\n<s>x</s>", "*Title*\n\n~x~", "**Title**\n\n~~x~~"],
  ["a < b &amp; \\*c", "a &lt; b &amp; *c", "a &lt; b &amp; *c", "a < b & \\*c"],
  [
    "[x](https://a.example/?b&c)",
    '<a href="https://a.example/?b&amp;c">x</a>',
    "<https://a.example/?b&amp;c|x>",
    "[x](https://a.example/?b&c)",
  ],
  ["https://a.example/b_c_d", ...Array(3).fill("https://a.example/b_c_d")],
  ["[all](!channel) <!here>", "all (!channel) &lt;!here&gt;", "all (!channel) &lt;!here&gt;", "all (!channel) <!here>"],
  ["```js\na<b\n```", '<pre><code class="language-js">a&lt;b</code></pre>', "```\na&lt;b\n```", "```js\na<b\n```"],
  ["**`x`**", "<code>x</code>", "`x`", "`x`"],
  ["> a\n> > b", "<blockquote>a\n\nb</blockquote>", "> a\n> \n> b", "> a\n> \n> b"],
  ["3. a\n   - [x] b\n4. c", ...Array(3).fill("3. a\n   • ☑ b\n4. c")],
  ["a|bb\n-|-\nccc|d", "<pre>a   | bb\nccc | d</pre>", ...Array(2).fill("```\na   | bb\nccc | d\n```")],
])("%j is written in each dialect", (markdown, ...written) => {
  expect([telegram, slack, discord].flatMap((dialect) => pieces(markdown, dialect))).toEqual(written);
});

test("a code block that fits in one piece is not cut, and a longer one is cut between lines", () => {
  const block = "```\none\n  two\n```";
  expect(pieces(`Some words\n\n${block}`, discord, 24)).toEqual(["Some words", block]);
  expect(pieces(block, discord, 14)).toEqual(["```\none\n```", "```\n  two\n```"]);
});

test("a fence inside code cannot close the block", () => {
  const [piece] = pieces("`````\n```` @a\n`````", discord);
  expect(piece.match(/```/g)).toHaveLength(2);
});

test("no cut falls inside a character", () => {
  expect(pieces(FAMILY.repeat(3), slack, 25)).toEqual([FAMILY.repeat(2), FAMILY]);
});

test("what cannot be parsed, or parses to nothing, is sent as it was written", () => {
  expect(pieces("[a]: b", telegram)).toEqual(["[a]: b"]);
  expect(pieces(`${"> ".repeat(20_000)}deep`, telegram).at(-1)).toMatch(/deep$/);
  expect(pieces(" \n", telegram)).toEqual([]);
});

const bits = [
  "*",
  "**",
  "_",
  "~~",
  "`",
  "```",
  "\n",
  "\n\n",
  " ",
  "> ",
  "- ",
  "# ",
  "|",
  "\n-|-\n",
  "<",
  ">",
  "&",
  "\\",
];
const more = [
  "[",
  "](https://a.example)",
  "](!here)",
  "<!channel>",
  "<b>",
  "word",
  "字",
  "😀",
  FAMILY,
  "\ud83d",
  "x".repeat(90),
];
const markdown = fc
  .array(fc.constantFrom(...bits, ...more), { maxLength: 120, size: "max" })
  .map((all) => all.join(""));

test("every piece of any text is valid alone, and together they lose nothing", async () => {
  const shown = (html) => html.map(readTelegramHtml).join("").replace(/\s/g, "");
  const property = fc.property(markdown, fc.integer({ min: 100, max: 300 }), (text, limit) => {
    for (const dialect of [telegram, slack, discord]) {
      for (const piece of pieces(text, dialect, limit)) {
        expect(piece.length).toBeLessThanOrEqual(limit);
        expect(piece.isWellFormed() && piece.trim() !== "").toBe(true);
        if (dialect === slack) expect(piece).not.toMatch(/<(?!https:)/);
      }
    }
    expect(shown(pieces(text, telegram, limit))).toBe(shown(pieces(text, telegram)));
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 500) });
});
