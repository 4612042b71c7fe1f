// Times each page of the built console in Chromium, on a large history:  node bench/console.ts [sessions]
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { Commit } from "@turnpike/contracts/event";
import { launchBrowser } from "../tests/src/browser.ts";
import { KEYS, Stack } from "../tests/src/stack.ts";
import { created, type Events, inParallel, PLANS, turn } from "./src/history.ts";
import { inspectMachine } from "./src/machine.ts";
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
  "/sessions/long": ".stage",
  "/sessions/long?node=u2500": ".stage",
  "/sessions/long/tree": ".node .words",
  "/sessions/long/stages": ".stage",
  "/plans/auto?days=30": ".chart",
  "/plans/auto/trust?days=30": ".split",
};

console.log(inspectMachine());
await using running = new AsyncDisposableStack();
const stack = await Stack.start({ config: { plans: PLANS, agents: { main: { plan: "auto" } } } });
running.defer(() => stack.stop());

const { log } = await stack.bus();
const append = (sessionId: string, events: Events, timeMs: number, previous = 0) =>
  log.append(Commit.fromPartial({ tenant: "default", sessionId, previous, timeMs, events }));
await inParallel(SESSIONS, (index) => {
  const timeMs = Date.now() - (1 - index / SESSIONS) * DAYS * 86_400_000;
  return append(randomUUID(), [created(`customer-${index}-chat`), ...turn(1).flat()], timeMs);
});
let head = await append("long", [created("long")], Date.now());
for (let number = 1; number <= LONG_TURNS; number++) head = await append("long", turn(number).flat(), Date.now(), head);
// A read gives up after a few seconds, and the projector may be further behind than that.
while (!(await stack.sessions.list({}).catch(() => undefined))) await delay(1000);

const browser = await launchBrowser();
running.defer(() => browser.close());
const page = await browser.newPage({ baseURL: stack.url });
await page.goto(`/#key=${KEYS.admin.secret}`);
// The page keeps the time itself, from the start of its navigation to the frame that shows the element.
const timeOf = (selector: string) => `new Promise(function look(resolve) {
  requestAnimationFrame(() => document.querySelector("${selector}") ? setTimeout(() => resolve(performance.now())) : look(resolve));
})`;
for (const [path, selector] of Object.entries(PAGES)) {
  const timesMs: number[] = [];
  while (timesMs.length < LOADS) {
    await page.goto(path, { waitUntil: "commit" });
    timesMs.push(await page.evaluate<number>(timeOf(selector)));
  }
  console.log(`${path}: median ${median(timesMs).toFixed(0)} ms, slowest ${Math.max(...timesMs).toFixed(0)} ms`);
}
