import { ChannelServiceDefinition } from "@turnpike/contracts/channel_service";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { channelsOf, chatAccounts, disconnectedAccounts, routeOf } from "./src/chats.ts";
import { Stack } from "./src/stack.ts";

const LONG_TIMEOUT = { timeout: 100_000, interval: 200 };
const accounts = chatAccounts().filter(({ account }) => account === "default");
const platforms = accounts.map(({ chat }) => chat);
const [telegram, , discord] = platforms;
const replicas = [];
let stack: Stack;

function script({ lastUserText }) {
  const text = lastUserText.replace(/^.*" says: \s*/s, "");
  return text === "three pieces" ? ["a", "b", "c"].map((letter) => letter.repeat(4000)).join("\n\n") : `re ${text}`;
}

async function ingress(env = {}) {
  const replica = await stack.serve("ingress", env);
  replicas.push(replica);
  await vi.waitFor(async () => expect(await disconnectedAccounts(stack)).toEqual([]), LONG_TIMEOUT);
  return replica;
}

beforeAll(async () => {
  await Promise.all(platforms.map((platform) => platform.start()));
  const config = {
    agents: { main: { model: "fake/large", queue: { mode: "followup" } } },
    channels: channelsOf(accounts, () => ({ allowFrom: ["*"], groups: { "*": {} }, stream: false })),
  };
  stack = await Stack.start({ idle: true, config, fake: { script } });
  await Promise.all(["router", "turn-runner", "projector"].map((service) => stack.serve(service)));
});

afterEach(async () => {
  for (const replica of replicas) replica.signal("SIGTERM");
  await Promise.all(replicas.splice(0).map(({ finished }) => finished));
  expect(platforms.flatMap(({ violations }) => violations)).toEqual([]);
});

afterAll(async () => {
  await stack?.stop();
  await Promise.all(platforms.map((platform) => platform.close()));
});

const textsIn = (platform, chat) => platform.sentTo(chat).map(({ text }) => text);

test("1,000 messages are each answered once, in order and in their thread, through 429s, 502s and the owner's death", async () => {
  const owner = await ingress();
  await ingress();
  const threads = Array.from({ length: 250 }, (_, index) => {
    const platform = platforms[index % 3];
    const room = Math.floor(index / 6);
    // A Telegram group takes only 20 messages a minute, so there the topics are in direct chats.
    const holder = platform === telegram ? platform.direct(platform.user(room)) : platform.group(room);
    return { platform, user: platform.user(room), chat: platform.thread(holder, index), index };
  });
  for (const platform of platforms) {
    let calls = 0;
    platform.fault = () => ({ 7: "429", 17: "502" })[calls++ % 20];
  }
  const sayAll = (round) => {
    for (const { platform, user, chat, index } of threads) {
      platform.say({ user, chat, text: `${index} ${round}`, mention: chat.isGroup });
    }
  };

  sayAll(0);
  sayAll(1);
  await telegram.until(() => telegram.sent.length >= 60);
  sayAll(2);
  await owner.kill();
  sayAll(3);
  await Promise.all(
    threads.map(({ platform, chat, index }) => platform.until(() => textsIn(platform, chat).includes(`re ${index} 3`))),
  );

  for (const { platform, chat, index } of threads) {
    let texts = textsIn(platform, chat);
    // Only Telegram cannot say whether a send arrived as its sender died. That repeat has to be on record.
    const repeated = platform === telegram ? texts.findIndex((text, at) => text === texts[at + 1]) : -1;
    if (repeated >= 0) {
      const { sessionId } = await routeOf(stack, platform, "default", chat);
      await vi.waitFor(async () => {
        expect((await stack.events(sessionId, "replyEnded"))[repeated]).toMatchObject({ maybeRepeated: true });
      }, LONG_TIMEOUT);
      texts = texts.toSpliced(repeated, 1);
    }
    expect(texts).toEqual([0, 1, 2, 3].map((round) => `re ${index} ${round}`));
  }
  expect(stack.fake.requests).toHaveLength(1000);
  expect(discord.identifies).toBe(1);
  await vi.waitFor(async () => {
    const { replies } = await stack.client(ChannelServiceDefinition).listReplies({ limit: 1000 });
    expect(replies.filter(({ state }) => state === "delivered")).toHaveLength(1000);
  }, LONG_TIMEOUT);
  for (const platform of platforms) platform.fault = () => undefined;
}, 180_000);

test("a restart goes on after the last piece that has arrived", async () => {
  const user = telegram.user(900);
  const chat = telegram.direct(user);
  const doomed = await ingress({ TURNPIKE_FAULT: "ingress.after-receipt" });
  telegram.say({ user, chat, text: "three pieces" });
  await doomed.finished;
  await ingress();
  await telegram.until(() => textsIn(telegram, chat).at(-1)?.startsWith("c"));
  expect(textsIn(telegram, chat).map((text) => text[0])).toEqual(["a", "b", "c"]);
  expect(discord.identifies).toBe(1);
});

test("what Discord's users wrote while no session was open is read from the history, once and in order", async () => {
  const user = discord.user(900);
  const chats = [discord.direct(user), discord.group(900), discord.thread(discord.group(901), 1)];
  const sayAll = (text, among = chats) => among.map((chat) => discord.say({ user, chat, text, mention: chat.isGroup }));
  const allHear = (text) => discord.until(() => chats.every((chat) => textsIn(discord, chat).includes(`re ${text}`)));
  const first = await ingress();
  sayAll("before", chats.slice(0, 1));
  await discord.until(() => textsIn(discord, chats[0]).length > 0);
  first.signal("SIGTERM");
  await first.finished;

  discord.expireSession();
  for (let line = 0; line < 120; line++) discord.say({ user, chat: chats[1], text: `chatter ${line}` });
  for (const said of sayAll("mispelt")) discord.deliver({ ...said, text: "missed" }, true);
  replicas.push(await stack.serve("ingress"));
  await discord.until(() => discord.identifies === 2);
  sayAll("after");
  await allHear("after");

  discord.expireSession();
  sayAll("missed again");
  await allHear("missed again");
  const answers = ["re missed", "re after", "re missed again"];
  expect(chats.map((chat) => textsIn(discord, chat))).toEqual([["re before", ...answers], answers, answers]);
}, 120_000);
