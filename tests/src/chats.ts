import { ChannelServiceDefinition } from "@turnpike/contracts/channel_service";
import { RouteServiceDefinition } from "@turnpike/contracts/route";
import { type Chat, FakeDiscord, type FakePlatform, FakeSlack, FakeTelegram } from "@turnpike/testkit/fake-chat";
import type { Stack } from "./stack.ts";

/** Each way in which a platform reaches Turnpike, and the account that uses it. */
export function chatAccounts() {
  return [
    { name: "Telegram, polled", account: "default", chat: new FakeTelegram() },
    { name: "Telegram, by webhook", account: "hook", chat: new FakeTelegram("/channels/telegram/hook") },
    { name: "Slack, by socket", account: "default", chat: new FakeSlack() },
    { name: "Slack, by events", account: "hook", chat: new FakeSlack("/channels/slack/hook") },
    { name: "Discord", account: "default", chat: new FakeDiscord() },
  ];
}

/** The `channels` section for running fakes. */
export function channelsOf(
  accounts: readonly { account: string; chat: FakePlatform }[],
  access: (chat: FakePlatform) => object,
) {
  const channels: Record<string, { accounts: Record<string, object> }> = {};
  for (const { account, chat } of accounts) {
    const others = channels[chat.channel]?.accounts;
    channels[chat.channel] = { accounts: { ...others, [account]: { ...chat.entry(), ...access(chat) } } };
  }
  return channels;
}

/** The accounts that hear nothing. */
export async function disconnectedAccounts(stack: Stack, url = stack.url): Promise<string[]> {
  const { accounts } = await stack.client(ChannelServiceDefinition, undefined, url).listAccounts({});
  return accounts.filter(({ deafness }) => deafness).map(({ channel, accountId }) => `${channel}/${accountId}`);
}

export function routeOf(stack: Stack, { channel }: FakePlatform, accountId: string, chat: Chat, user = "") {
  const peerKind = !chat.isGroup ? "direct" : channel === "telegram" ? "group" : "channel";
  const conversation = { channel, accountId, peerKind, peerId: chat.id, threadId: chat.thread };
  return stack.client(RouteServiceDefinition).explain({ conversation, sender: { id: user } });
}
