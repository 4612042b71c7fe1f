// Times chat delivery, from the platform's message to the last piece of its reply.
// Usage: node bench/channels.ts [chats] [characters]
import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import type { FakePlatform } from "@turnpike/testkit/fake-chat";
import { channelsOf, chatAccounts, disconnectedAccounts } from "@turnpike/tests/chats";
import { Stack } from "@turnpike/tests/stack";
import { inspectMachine } from "./src/machine.ts";
import { cpuMsByName } from "./src/processes.ts";
import { median } from "./src/statistics.ts";

const CHATS = Number(process.argv[2] ?? 30);
const CHARACTERS = Number(process.argv[3] ?? 6000);
const SHORT = 200;
const SECTION = "## Step\n\nSome **bold** text, `code` and a [link](https://example.com).\n\n- one\n- two\n\n";
const END = "The end.";

const machine = inspectMachine();
const accounts = chatAccounts().filter(({ account }) => account === "default");
await Promise.all(accounts.map(({ chat }) => chat.start()));
const stack = await Stack.start({
  config: { channels: channelsOf(accounts, () => ({ allowFrom: ["*"] })) },
  fake: {
    record: false,
    script: ({ lastUserText }) => ({ text: [SECTION.repeat(Number(lastUserText) / SECTION.length) + END] }),
  },
});
const cpuMs = () => Object.values(cpuMsByName(new Map())).reduce((sum, ms) => sum + ms, 0);
let lastUser = 0;

/** Measures `chats` new users who all ask at the same moment for a reply of `characters` characters. */
async function measure(platform: FakePlatform, chats: number, characters: number): Promise<(string | number)[]> {
  const [cpuBefore, sentBefore, startedAt] = [cpuMs(), platform.sent.length, performance.now()];
  let calls = 0;
  platform.fault = () => void calls++;
  for (let asked = 0; asked < chats; asked++) {
    const user = platform.user(++lastUser);
    platform.say({ user, chat: platform.direct(user), text: String(characters) });
  }
  const times: number[] = [];
  await platform.until(() => {
    const answered = platform.sent.slice(sentBefore).filter(({ text }) => text.endsWith(END)).length;
    while (times.length < answered) times.push(performance.now() - startedAt);
    return answered === chats;
  });
  const pieces = platform.sent.length - sentBefore;
  const figures = [median(times), Math.max(...times), (cpuMs() - cpuBefore) / pieces];
  return [chats, characters, pieces, calls, ...figures.map((ms) => ms.toFixed(0))];
}

try {
  while ((await disconnectedAccounts(stack)).length > 0) await sleep(100);
  console.log(`${machine.cpu}, ${machine.cores} cores, load ${machine.loadBefore}.\n`);
  console.log("| Platform | Chats | Characters | Pieces | Sends | Median ms | Last ms | CPU-ms a piece |");
  console.log("| --- | --- | --- | --- | --- | --- | --- | --- |");
  const sizes = [
    [1, SHORT],
    [CHATS, SHORT],
    [10 * CHATS, SHORT],
    [1, CHARACTERS],
    [1, 10 * CHARACTERS],
  ] as const;
  for (const { name, chat } of accounts) {
    await measure(chat, CHATS, SHORT);
    for (const [chats, characters] of sizes) {
      // Wait for the rate limiter's delays from the previous row to pass.
      await sleep(1000);
      console.log(`| ${[name, ...(await measure(chat, chats, characters))].join(" | ")} |`);
    }
    deepStrictEqual(chat.violations, []);
  }
} finally {
  await stack.stop();
  await Promise.all(accounts.map(({ chat }) => chat.close()));
}
