export { FakeDiscord } from "./fake-chat/discord.ts";
export type * from "./fake-chat/platform.ts";
export { FakeSlack } from "./fake-chat/slack.ts";
export { FakeTelegram } from "./fake-chat/telegram.ts";
