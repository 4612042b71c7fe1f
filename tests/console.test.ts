import { readFile } from "node:fs/promises";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { Role } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { People } from "@turnpike/tenancy";
import { FakeTelegram } from "@turnpike/testkit/fake-chat";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { chromiumPath, launchBrowser } from "./src/browser.ts";
import { openConsole } from "./src/console-page.ts";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

const SIMPLE = "What is the capital of Portugal?";
const HARD = "Design a lock-free job queue for our scheduler, and explain the concurrency trade-offs.";
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

if (!chromiumPath) console.warn("The console's browser tests are skipped: there is no Chromium on PATH.");

describe.skipIf(!chromiumPath)("the console in Chromium", () => {
  let stack: Stack;
  let browser: Browser;
  let sessionId: string;
  const telegram = new FakeTelegram();
  const echo = ({ last, lastUserText }) =>
    last.role === "user" && /time/.test(last.text) ? { toolCalls: [{ name: "clock" }] } : `echo: ${lastUserText}`;

  beforeAll(async () => {
    const auto = { mode: "difficulty", regular: ["fake/small"], primary: ["fake/large"] } as const;
    const agents = {
      main: { plan: "auto", default: true, tools: { allow: ["clock"] } },
      careful: { model: "fake/large", tools: { allow: ["clock"], ask: ["clock"] } },
    };
    await telegram.start();
    const config = {
      plans: { auto, edited: auto },
      agents,
      workers: { helper: { agent: "main" } },
      tenants: { default: { budget: { usd: 1000 } } },
      channels: { telegram: telegram.entry() },
    };
    [stack, browser] = await Promise.all([Stack.start({ config, fake: { script: echo } }), launchBrowser()]);
    ({ sessionId } = await stack.say("What time is it?", { session: "first" }));
    await stack.say(HARD, { session: "first" });
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop(), telegram.close()]));

  function open(path: string, key: string = KEYS.admin.secret, options = {}) {
    onTestFinished(() => {
      stack.fake.script = echo;
    });
    return openConsole(browser, stack.url, path, key, options);
  }

  test("a link signs in and leaves no key in the address, and a typed key keeps the deep link", async () => {
    const { page, sees, press } = await open("/plans/auto");
    await sees("Version 1 is active");
    expect(page.url()).toBe(`${stack.url}/plans/auto`);

    await press("Sign out");
    await page.getByLabel("API key").fill("wrong");
    await press("Sign in");
    await sees("The API key is not valid.");
    await page.getByLabel("API key").fill(KEYS.other.secret);
    await press("Sign in");
    await sees("No stages in this period");
    expect(await page.getByRole("link", { name: "Draft" }).count()).toBe(0);
    await page.keyboard.type("gs");
    await sees("No sessions yet");
  });

  test("each stage stands beside its turn, and a viewer is offered no change", async () => {
    const { page, sees } = await open("/sessions", KEYS.viewer.secret);
    await sees("What time is it?");
    await page.keyboard.press("/");
    await page.keyboard.type("LOCK-FREE");
    await sees("No session matches");
    await page.getByRole("radio", { name: "Messages" }).check();
    await page.getByRole("link", { name: /first.*lock-free/ }).click();

    await sees("Unrated");
    const [simple, hard] = await page.getByRole("article").allInnerTexts();
    expect(simple).toMatch(
      /clock.*Regular\s+Simple task.*P\(simple\) 0\.9\d*\s+reaches threshold 0\.8.*fake\/small\s+2 steps.*Unrated/s,
    );
    expect(hard).toMatch(/Primary\s+Complex task.*under threshold 0\.8.*fake\/large.*Cached.*Cost\s+\$0\.0.*Unrated/s);
    await sees("6 of 100 messages");
    expect(await page.getByRole("main").getByRole("button").allInnerTexts()).toEqual(["Export"]);
  });

  test("a zero is not unrated, and a released protection, a relay and cache hits are shown", async () => {
    const { sessionId } = await stack.say(SIMPLE, { session: "relayed" });
    await stack.sessions.giveFeedback({ sessionId, feedback: { score: 0 } });
    stack.fake.script = ({ model }) =>
      model === "small" ? { error: { status: 404 } } : { text: "8 km", usage: { input: 4000, cacheRead: 3200 } };
    await stack.say("New topic: convert 5 miles to kilometres.", { session: "relayed" });
    const { page, sees } = await open(`/sessions/${sessionId}/stages`);
    await sees("Unrated");
    const [first, second] = await page.locator(".stage").allInnerTexts();
    expect(first).toMatch(/\b0\.00\s+from a person/);
    expect(second).toMatch(/Protection released.*fake\/small.*404.*fake\/large\s+Relay.*Cached\s+3\.2K.*Unrated/s);
  });

  test("chat streams live, and can be steered and stopped", async () => {
    const [first, never] = [Promise.withResolvers(), Promise.withResolvers()];
    const { page, sees, press, write } = await open("/sessions/new");
    await write(SIMPLE);
    await sees(`echo: ${SIMPLE}`);
    // Only the watch brings this reply, so from here on no live text is missed.
    await write("/status");
    await sees("Agent main, plan auto");

    stack.fake.script = ({ last }) =>
      last.text === "Begin"
        ? { text: "So far", toolCalls: [{ name: "clock" }], hold: first.promise }
        : { text: `Heard ${last.text}`, hold: never.promise };
    await write("Begin");
    await sees("So far");
    await page.getByRole("button", { name: "Steer" }).waitFor();
    await write("Turn left");
    await sees("Waiting: Turn left");
    first.resolve();
    await sees("Heard Turn left");
    await press("Stop");
    await sees("Interrupted");
    await page.getByRole("button", { name: "Send", exact: true }).waitFor();
  });

  test("feedback protects, an edit branches, the tree leads to the old branch, and the export equals the CLI's", async () => {
    const { sessionId } = await stack.say(SIMPLE);
    const { page, sees, press, confirm, write } = await open(`/sessions/${sessionId}`);
    await press("Stage 1 missed");
    await page.getByLabel("What went wrong?").fill("No answer");
    await confirm("Give feedback");
    await sees("from a person");
    await write("What is the capital of Portugal, please?");
    await sees("Protection applied.");
    await sees("echo: What is the capital of Portugal, please?");

    await press("Edit and branch");
    await page.getByLabel("New text").fill("Another way");
    await confirm("Send on a new branch");
    await sees("echo: Another way");
    await sees("Branch 2 of 2");

    await page.getByRole("link", { name: "Tree" }).click();
    await sees("echo: What is the capital of Portugal, please?");
    for (const key of ["ArrowRight", "Enter"]) await page.keyboard.press(key);
    await sees("This is not the active branch.");
    await page.reload();
    await press("Continue here");
    await page.getByLabel("Message", { exact: true }).waitFor();
    await sees("Branch 1 of 2");

    const [download] = await Promise.all([page.waitForEvent("download"), press("Export")]);
    expect(await readFile(await download.path(), "utf8")).toBe(
      (await stack.cli(["session", "export", sessionId])).stdout,
    );
  });

  test("a long branch opens at its end, keeps the reader's place as it grows upwards, and has its root in the tree", async () => {
    const nodes = Array.from({ length: 600 }, (_, at) => ({
      ...{ id: `m${at}`, parentId: at ? `m${at - 1}` : "", turn: 1 + (at >> 1) },
      message: { role: at % 2 ? Role.ASSISTANT : Role.USER, parts: [textPart(`Line ${at}.`)] },
    }));
    const { sessionId } = await stack.sessions.import({ agent: "main", tree: { nodes, leafId: "m599" } });
    const { page, sees, press } = await open(`/sessions/${sessionId}`);
    const isInView = (text: string) =>
      page
        .getByText(text)
        .evaluate((line) => line.getBoundingClientRect().top > 0 && line.getBoundingClientRect().top < innerHeight);
    expect(await isInView("Line 599.")).toBe(true);
    await press("Show earlier (580 nodes)");
    await sees("Line 560.");
    expect([await isInView("Line 560."), await isInView("Line 580.")]).toEqual([false, true]);

    await page.getByRole("link", { name: "Tree" }).click();
    await page.getByRole("link", { name: "Line 599." }).press("Home");
    expect(await isInView("Line 0.")).toBe(true);
  });

  test("markup stays text, an attached image is shown, and a remote one is not loaded", async () => {
    const remote = `${stack.fake.baseUrl}/remote.png`;
    const text = `<img src="${remote}" onerror="throw 1"> ![chart](${remote}) [run](javascript:alert(1)) **bold**`;
    const media = [
      { mimeType: "image/png", fileName: "dot.png", source: { $case: "data", value: Buffer.from(PIXEL, "base64") } },
    ];
    const { sessionId } = await stack.say(text, { session: "<b>name</b>", media });
    const { page, sees } = await open(`/sessions/${sessionId}`);
    await sees(`echo: <img src="${remote}" onerror="throw 1"> [image: chart] run bold`);
    expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe("<b>name</b>");
    expect(await page.getByAltText("dot.png").evaluate((image) => image.decode().then(() => image.naturalWidth))).toBe(
      1,
    );
    expect(await page.locator("main img").count()).toBe(1);
    expect(await page.locator(".markdown a").evaluateAll((links) => links.map(({ href }) => href))).toEqual([remote]);
  });

  test("a stage stays beside the end of a long answer, whose right-to-left lines start at the right", async () => {
    stack.fake.script = () => `${"line\n\n".repeat(80)}שלום!`;
    const { sessionId } = await stack.say(SIMPLE, { session: "tall" });
    const { page, sees } = await open(`/sessions/${sessionId}`);
    await sees("Unrated");
    const last = page.locator(".markdown p").last();
    await last.scrollIntoViewIfNeeded();
    expect((await page.locator(".stage").boundingBox()).y).toBeGreaterThan(0);
    const gapAtRight = await last.evaluate((line) => {
      const range = document.createRange();
      range.selectNodeContents(line);
      return line.getBoundingClientRect().right - range.getBoundingClientRect().right;
    });
    expect(gapAtRight).toBeLessThan(1);
  });

  test("the trust slider replays as it moves", async () => {
    const { page, sees, press } = await open("/plans/auto/trust");
    await page.getByRole("slider").press("Home");
    await page.getByRole("img", { name: /^At 1: 0 regular/ }).waitFor();
    await page.getByRole("slider").press("End");
    await page.getByRole("img", { name: /^At 0: [1-9]\d* regular/ }).waitFor();
    await press("Trusted 0.65");
    await press("Save as draft");
    await sees("1 unpublished change");
    expect(await page.getByRole("list", { name: "Changes" }).innerText()).toMatch(/^threshold\s+0\.8\s+0\.65$/);
  });

  test("a draft is edited, published and rolled back, and a trial starts at the least trust", async () => {
    const active = async (name: string) => (await stack.client(PlanServiceDefinition).get({ name })).active;
    const { page, sees, press, confirm } = await open("/plans/edited/draft");
    await page.getByLabel("regular model 1", { exact: true }).fill("nowhere/small");
    await press("Save draft");
    await sees(/unknown provider/i);
    await page.getByLabel("regular model 1", { exact: true }).fill("fake/small");
    await page.getByLabel("Floor").fill("0.3");
    await press("Save draft");
    await press("Publish");
    await confirm("Publish");
    expect(await active("edited")).toMatchObject({ number: 2, settings: { floor: 0.3 } });

    await page.getByRole("link", { name: "Versions" }).click();
    await press("Roll back to 1");
    await confirm("Roll back");
    expect(await active("edited")).toMatchObject({ number: 3, restores: 1 });

    await page.goto("/trial");
    await page.getByRole("combobox", { name: "Plan" }).selectOption("");
    await page.getByLabel("Its name").fill("tried");
    await page.getByLabel("New model").fill("fake/small");
    await page.getByLabel("Trusted model").fill("fake/large");
    await press("Save and review");
    await press("Publish");
    await confirm("Publish");
    await sees("The trial is running");
    const candidates = [
      { model: "small", group: "regular" },
      { model: "large", group: "primary" },
    ];
    expect((await active("tried")).plan.categories).toMatchObject([{ threshold: 0.9, candidates }]);
  });

  test("a call is denied on the approvals page, and another is approved in its conversation", async () => {
    const ask = () => stack.sessions.send({ agent: "careful", session: "asks", text: "What time is it?" });
    const { sessionId } = await ask();
    const { page, sees, press, confirm } = await open("/approvals");
    await press("Deny");
    await page.getByLabel("What should the model be told?").fill("Not now");
    await confirm("Deny");
    await sees("Nothing waits for approval");

    await page.goto(`/sessions/${sessionId}`);
    await sees(/Not now/);
    await page.setViewportSize({ width: 1280, height: 500 });
    await ask();
    const approve = page.getByRole("button", { name: "Approve" });
    const isInView = (button) =>
      button.getBoundingClientRect().bottom < button.closest(".scroller")?.getBoundingClientRect().bottom;
    await expect.poll(() => approve.evaluate(isInView), { timeout: 30_000 }).toBe(true);
    await approve.click();
    await sees(/^\d{4}-\d\d-\d\dT/);
    await ask();
  });

  test("a task is cancelled and continued", async () => {
    stack.fake.script = ({ last }) =>
      last.text.includes("Go on") ? "Done" : { text: "", hold: new Promise(() => {}) };
    const tasks = stack.client(TaskServiceDefinition);
    const { id } = await tasks.submit({ worker: "helper", text: "Take long" });
    const { page, sees, press, confirm } = await open("/tasks");
    await press("Cancel");
    await confirm("Cancel the task");
    await sees(/^Cancelled$/);
    await press("Continue");
    await page.getByLabel("Instructions").fill("Go on");
    await confirm("Continue");
    expect(await tasks.wait({ id })).toMatchObject({ turn: 2, result: "Done" });
  });

  test("a stranger is paired, a reply that the platform refused is sent again, and the pairing is revoked", async () => {
    const user = telegram.user(1);
    const chat = telegram.direct(user);
    const hears = (part: string) => telegram.until(() => telegram.sentTo(chat).find(({ text }) => text.includes(part)));
    telegram.say({ user, chat, text: "Hello" });
    await hears("pairing approve");
    const { page, sees, press, confirm } = await open("/pairings");
    await press("Approve");
    await confirm("Approve");

    const faults = ["403"];
    telegram.fault = () => faults.shift();
    telegram.say({ user, chat, text: "Lost" });
    await telegram.until(() => faults.length === 0);
    await page.getByRole("link", { name: "Deliveries" }).click();
    await press("Send again");
    await hears("echo: Lost");
    await sees("No delivery has failed");

    await page.goBack();
    await press("Revoke");
    await confirm("Revoke");
    await sees("Nobody has asked to pair");
  });

  test("an admin creates a key, sees its secret once, limits it and revokes it, all on the record", async () => {
    const { page, sees, press, confirm, audit } = await open("/keys");
    await press("New key");
    await page.getByLabel("Name", { exact: true }).fill("dev 01");
    await page.getByLabel("Budget in dollars").fill("50");
    await page.getByRole("combobox", { name: "Agents" }).selectOption("only");
    await page.getByRole("checkbox", { name: "careful" }).check();
    await press("Create");
    await sees("Bad name");
    await audit({ "/keys": "Bad name" });
    await page.getByLabel("Name", { exact: true }).fill("dev01");
    await confirm("Create");
    const secret = await page.locator(".secret").innerText();
    const row = page.getByRole("row", { name: /dev01/ });
    await sees("$50.00 a month; agents careful", row);
    await sees("$0 of $50.00 this month", row);
    await press("Done");
    expect(await page.content()).not.toContain(secret);

    const user = await open("/sessions", secret);
    await user.sees("No sessions yet");
    const offered = await user.page.getByRole("navigation", { name: "Sections" }).innerText();
    expect(offered).not.toMatch(/People|Audit|Pairings|Deliveries|Chats/i);

    await press("Limits", row);
    await page.getByLabel("Requests a minute").fill("9");
    await confirm("Save");
    await sees("The limits of dev01 are now: $50.00 a month; 9 requests a minute; agents careful.");
    await press("Revoke", row);
    await confirm("Revoke");
    await row.waitFor({ state: "detached" });

    await page.getByRole("link", { name: "Audit trail" }).click();
    await page.getByLabel("Target").fill("DEV01");
    await expect
      .poll(() => page.locator("tbody strong").allInnerTexts())
      .toEqual(["key revoke", "key limit", "key create"]);
  });

  test("an admin limits a person, blocks them and unblocks them, from a phone", async () => {
    const people = new People((await stack.bus()).control, expect.unreachable);
    await people.update("person:ada", () => ({
      tenant: "default",
      email: "ada@example.com",
      lastSignInMs: Date.now(),
    }));
    await people.close();
    const { page, sees, press, confirm } = await open("/", KEYS.admin.secret, {
      viewport: { width: 390, height: 800 },
    });
    await page.getByRole("button", { name: "Menu" }).click();
    await page.getByRole("link", { name: "People and keys" }).click();
    await page.getByRole("link", { name: "People", exact: true }).click();
    await press("Limits", page.getByRole("row", { name: /ada@/ }));
    await page.getByLabel("Budget in dollars").fill("5");
    await confirm("Save");
    await sees("The limits of ada@example.com are now: $5.00 a month.");
    for (const [action, done] of [
      ["Block", "Blocked ada@"],
      ["Unblock", "Unblocked ada@"],
    ]) {
      await press(action);
      await confirm(action);
      await sees(done);
    }
    await page.goto("/audit?target=ada");
    await sees("ada@example.com", page.getByRole("row", { name: /person unblock/ }));
  });

  test("spend is grouped, saved as CSV that a spreadsheet takes as text, and shown beside the budgets", async () => {
    const limits = { budget: { tokens: 1_000_000, warnAt: 1e-6 } };
    const { secret } = await stack.client(KeyServiceDefinition).create({ name: "thrifty", limits });
    await outcomeOf(stack.client(SessionServiceDefinition, secret).chat({ agent: "main", text: "Hi", user: "=Zoë" }));
    const { page, sees, press } = await open("/");
    await sees("thrifty has spent 0% of the month's budget");
    await page.getByRole("link", { name: "See the budgets" }).click();
    await sees("Running out", page.getByRole("region", { name: "Budgets" }));
    await page.getByLabel("Then by").selectOption("End user");
    await sees("=Zoë");
    const [saved] = await Promise.all([page.waitForEvent("download"), press("Download CSV")]);
    expect(await readFile(await saved.path(), "utf8")).toMatch(/^\uFEFFkey,user,calls,.*\nthrifty,'=Zoë,1,/s);
    await sees(/Downloaded \d+ rows as spend_key_user_/);
    await page.getByLabel("Last day").fill("2001-01-01");
    await sees("is after the last");
    await page.getByRole("radio", { name: "Last month" }).check();
    await sees("No model calls in this period");
    await (await open("/sessions/new", secret)).sees('Key "thrifty" has spent 0% of its budget');
  });

  test.each([
    ["light", 1280],
    ["dark", 390],
  ])("every page passes the accessibility check in %s, and fits %i pixels", async (colorScheme, width) => {
    const { audit } = await open("/", KEYS.admin.secret, { colorScheme, viewport: { width, height: 800 } });
    await audit({
      "/": "Up to date",
      "/sessions": "Last active",
      [`/sessions/${sessionId}`]: "Unrated",
      [`/sessions/${sessionId}/tree`]: "Tool result",
      [`/sessions/${sessionId}/stages`]: "Unrated",
      "/sessions/missing": "There is no session",
      "/plans": "difficulty, version",
      "/plans/auto": "Why each group was chosen",
      "/plans/auto/proof": "this plan has no shadows",
      "/plans/auto/trust": "Regular share",
      "/plans/auto/draft": "Tried in this order",
      "/plans/auto/versions": "From the config file",
      "/spend": "Budget of",
      "/trial": "Trusted model",
      "/approvals": /wants to run|Nothing waits/,
      "/tasks": /^State$|No tasks yet/,
      "/pairings": "Nobody has asked to pair",
      "/deliveries": "No delivery has failed",
      "/keys": "In the config file",
      "/people": /Nobody has signed in|No group gives access/,
      "/audit": "Only failures",
    });
  });
});
