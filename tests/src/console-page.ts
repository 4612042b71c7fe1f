import axe from "axe-core";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

/** A fresh profile, signed in by link. The test fails on a script error, a breach of the policy or an outside request. */
export async function openConsole(
  browser: Browser,
  baseURL: string,
  path: string,
  key: string,
  options: BrowserContextOptions = {},
  identityProvider?: string,
) {
  const context = await browser.newContext({ baseURL, reducedMotion: "reduce", ...options });
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content.Security|Trusted/i.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => {
    const url = request.url();
    if (identityProvider && url.startsWith(`${identityProvider}/`)) return;
    if (!url.replace(/^blob:/, "").startsWith(`${baseURL}/`) || (key && url.split("#")[0]?.includes(key)))
      faults.push(url);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(key ? `${path}#key=${key}` : path);
  const sees = (text: string | RegExp, within: Page | Locator = page) => within.getByText(text).first().waitFor();
  const press = (name: string, within: Page | Locator = page) =>
    within.getByRole("button", { name, exact: true }).last().click();
  const confirm = async (name: string) => {
    await press(name, page.getByRole("dialog"));
    await page.getByRole("dialog").waitFor({ state: "detached" });
  };
  const write = async (text: string) => {
    await page.getByLabel("Message", { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  };
  /** Visits each path, waits for its text, and expects that axe finds nothing and that the page fits the window. */
  const audit = async (pages: Record<string, string | RegExp>) => {
    await page.evaluate(axe.source);
    for (const [path, text] of Object.entries(pages)) {
      await page.evaluate(`history.pushState(null, "", ${JSON.stringify(path)})`);
      await sees(text);
      const { violations } = await page.evaluate<axe.AxeResults>(
        'axe.run({ resultTypes: ["violations"], preload: false })',
      );
      const found = violations.map(({ id, nodes: [node] }) => `${id}: ${node?.html} ${node?.failureSummary}`);
      const isTooWide = await page.locator("main").evaluate((main) => main.scrollWidth > main.clientWidth);
      expect.soft(isTooWide ? [...found, "it scrolls sideways"] : found, path).toEqual([]);
    }
  };
  return { page, sees, press, confirm, write, audit };
}
