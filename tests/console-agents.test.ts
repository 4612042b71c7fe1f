import { AgentServiceDefinition } from "@turnpike/contracts/agent_service";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { chromiumPath, launchBrowser } from "./src/browser.ts";
import { openConsole } from "./src/console-page.ts";
import { KEYS, Stack } from "./src/stack.ts";

const MARKUP = '<img src="x" onerror="throw 1">';

describe.skipIf(!chromiumPath)("a tenant's agents and plans in Chromium", () => {
  let stack: Stack;
  let browser: Browser;
  const open = (path: string, options = {}) => openConsole(browser, stack.url, path, KEYS.other.secret, options);

  beforeAll(async () => {
    [stack, browser] = await Promise.all([
      Stack.start({
        config: {
          plans: { shared: { mode: "fixed", candidates: ["fake/large"] } },
          limits: { allowance: { providers: ["fake"], tools: ["clock", "web_fetch"] } },
        },
        fake: { script: ({ model, messages }) => `${model} was told ${messages[0].text.split("\n")[0]}` },
      }),
      launchBrowser(),
    ]);
  });
  afterAll(() => Promise.all([stack.stop(), browser.close()]));

  test("an admin makes a plan and an agent, tries the draft, publishes and rolls back", async () => {
    const { page, sees, press, confirm, write } = await open("/plans");
    const tab = (name: string) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
    const create = async (noun: string, name: string) => {
      await press(`New ${noun}`);
      await page.getByLabel("Name", { exact: true }).fill(name);
      await confirm("Create");
    };
    const publish = async (version: number) => {
      await press("Publish");
      await confirm("Publish");
      await sees(`Version ${version} is active`);
    };
    await create("plan", "cheap");
    await page.getByLabel("JSON5").check({ force: true });
    await page.getByLabel("The plan, as in").fill('{ mode: "fixed", candidates: ["fake/small"] }');
    await press("Save draft");
    await publish(1);

    await page.getByRole("link", { name: "Agents", exact: true }).click();
    await create("agent", "support");
    await page.getByLabel("Plan or model").fill("cheap");
    await page.getByLabel("Prompt").fill("first");
    await page.getByLabel("Description").fill(MARKUP);
    await page.getByLabel("clock").check();
    await tab("Playground");
    await sees("Your edits are not saved yet.");
    await tab("Settings");
    await press("Save draft");
    await sees("first", page.getByRole("list", { name: "Changes" }));
    await tab("Playground");
    await write("hello");
    await sees("small was told first");
    await publish(1);

    // Somebody else saves a draft while this one is being typed.
    await tab("Settings");
    await page.getByLabel("Prompt").fill("second");
    await stack.client(AgentServiceDefinition, KEYS.other.secret).saveDraft({ name: "support", settings: {} });
    await press("Save draft");
    await press("Replace the newer changes");
    await sees("second", page.getByRole("list", { name: "Changes" }));
    await tab("Playground");
    await sees("small was told first");
    await write("again");
    await sees("small was told second");
    await publish(2);

    await tab("Versions");
    await press("Roll back to 1");
    await confirm("Roll back");
    await sees("Version 3 is active");
    const { active } = await stack.client(AgentServiceDefinition, KEYS.other.secret).get({ name: "support" });
    expect(active?.settings).toEqual({
      plan: "cheap",
      prompt: "first",
      description: MARKUP,
      tools: { allow: ["clock"] },
    });
  });

  test("the pages pass axe and fit a phone, and the operator's plan cannot be edited", async () => {
    const { page, audit, sees } = await open("/", { viewport: { width: 375, height: 700 } });
    await audit({
      "/agents": "The operator's",
      "/agents/support": "Tools that wait for approval",
      "/agents/support/playground": "There is no draft",
      "/agents/support/versions": "A copy of version 1",
      "/plans": "cheap",
    });
    await page.getByRole("link", { name: "shared" }).click();
    await sees("Version 1 is active");
    expect(await page.getByRole("navigation", { name: "Views" }).innerText()).not.toContain("Draft");
  });
});
