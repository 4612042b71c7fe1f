// Times each page of the built console in Chromium, on a large history.
// Usage: node bench/console.ts [sessions]
import { randomUUID } from "node:crypto";
import { loadavg } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { Commit } from "@turnpike/contracts/event";
import { launchBrowser } from "@turnpike/tests/browser";
import { KEYS, Stack } from "@turnpike/tests/stack";
import { created, inParallel, PLANS, turn } from "./src/history.ts";
import { inspectMachine } from "./src/machine.ts";
import { cpuMsByName } from "./src/processes.ts";
import { median } from "./src/statistics.ts";

const SESSIONS = Number(process.argv[2] ?? 100_000);
const LONG_TURNS = 5000;
const DAYS = 30;
const LOADS = 5;

/** Each page, and an element that is there only once its data has been drawn. */
const PAGES = {
  "/?days=30": ".chart",
  "/sessions": ".row-link",
  "/sessions?q=customer-0-": ".row-link",
  "/sessions?q=absent&in=messages": ".empty",
  "/sessions/LONG": ".stage",
  "/sessions/LONG?node=n5000": ".stage",
  "/sessions/LONG/tree": ".node .words",
  "/sessions/LONG/stages": ".stage",
  "/plans/auto?days=30": ".chart",
  "/plans/auto/trust?days=30": ".split",
};

console.log(inspectMachine());
await using running = new AsyncDisposableStack();
const stack = await Stack.start({
  config: { plans: PLANS, agents: { main: { plan: "auto" } } },
  fake: { record: false, script: () => "An answer. ".repeat(36) },
});
running.defer(() => stack.stop());

const { log } = await stack.bus();
await inParallel(SESSIONS, (index) => {
  const timeMs = Date.now() - (1 - index / SESSIONS) * DAYS * 86_400_000;
  const events = [created(`customer-${index}-chat`), ...turn(1).flat()];
  return log.append(Commit.fromPartial({ tenant: "default", sessionId: randomUUID(), timeMs, events }));
});
// The long session's turns really run, so it has its summaries and snapshots.
const say = (text: string) => stack.say(text, { session: "long" });
const { sessionId } = await say("Hello");
for (let number = 2; number <= LONG_TURNS; number++) await say(`Question ${number}: ${"and so on ".repeat(20)}`);
// A read gives up after a few seconds, and the projector may be further behind than that.
while (!(await stack.sessions.list({}).catch(() => undefined))) await delay(1000);

const browser = await launchBrowser();
running.defer(() => browser.close());
const page = await browser.newPage({ baseURL: stack.url });
await page.goto(`/#key=${KEYS.admin.secret}`);
// The page measures the time itself, from the start of its navigation to the frame that shows the element.
const timeOf = (selector: string) => `new Promise(function look(resolve) {
  requestAnimationFrame(() => document.querySelector("${selector}") ? setTimeout(() => resolve(performance.now())) : look(resolve));
})`;
const cpuMs = () => Object.values(cpuMsByName(new Map())).reduce((sum, ms) => sum + ms, 0);
for (const [path, selector] of Object.entries(PAGES)) {
  const timesMs: number[] = [];
  const cpuBefore = cpuMs();
  while (timesMs.length < LOADS) {
    await page.goto(path.replace("LONG", sessionId), { waitUntil: "commit" });
    timesMs.push(await page.evaluate<number>(timeOf(selector)));
  }
  const [usual, slowest, cpu] = [median(timesMs), Math.max(...timesMs), (cpuMs() - cpuBefore) / LOADS].map(Math.round);
  console.log(`${path}: median ${usual} ms, slowest ${slowest} ms, ${cpu} CPU-ms, load ${loadavg()[0]}`);
}
