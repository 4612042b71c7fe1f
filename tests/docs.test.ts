import { existsSync, globSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseConfig, readJson5 } from "@turnpike/config";
import { unreachableRoutes } from "@turnpike/routing";
import { afterAll, expect, test } from "vitest";

const root = join(import.meta.dirname, "..");
const pages = globSync(["*.md", "docs/*.md"], { cwd: root });
const read = (page) => readFileSync(join(root, page), "utf8");
const prose = (page) => read(page).replace(/^ *```.*?^ *```/gms, "");

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page) {
  const slugs = [...prose(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

function linksOf(page) {
  return [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([written, path, anchor]) => ({
    written,
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

test.each(pages)("every link of %s leads to a file, and to a heading in it", (page) => {
  const resolves = ({ file, anchor }) => existsSync(join(root, file)) && (!anchor || anchorsOf(file).includes(anchor));
  expect(linksOf(page).filter((link) => !resolves(link))).toEqual([]);
});

test("the README links to every page of the docs", () => {
  const linked = linksOf("README.md").map(({ file }) => file);
  expect(pages.filter((page) => page.startsWith("docs/") && !linked.includes(page))).toEqual([]);
});

const scratch = mkdtempSync(join(tmpdir(), "turnpike-docs-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const examplesOf = (page) => [...read(page).matchAll(/^```json5\n(.*?)^```/gms)].map(([, text]) => text);
const examples = pages.flatMap((page) => examplesOf(page).map((text, index) => [index + 1, page, text]));
const everyVariable = new Proxy({}, { get: (_, name) => `the-value-of-${String(name)}` });

/** An example may leave out the file's outer braces. */
function parsed(text) {
  const file = join(scratch, "turnpike.json5");
  writeFileSync(file, text.startsWith("{") ? text : `{${text}}`);
  return readJson5(file);
}

test.each(examples)("config example %i of %s is valid beside the README's plan", async (_, page, text) => {
  const { plans } = await parsed(examplesOf("README.md")[0]);
  const config = parseConfig({ plans, ...(await parsed(text)) }, everyVariable, page);
  expect(unreachableRoutes(config)).toEqual([]);
});
