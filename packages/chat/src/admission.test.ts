import { parseConfig } from "@turnpike/config";
import { expect, test } from "vitest";
import { accessOf } from "./admission.ts";

const direct = { conversation: { peerKind: "direct", peerId: "d" } };
const thread = { conversation: { peerKind: "channel", peerId: "t", guildId: "g" }, parentPeer: { id: "c" } };

test.each([
  [{}, direct, "stranger"],
  [{ pairing: false }, direct, "ignored"],
  [{ allowFrom: ["*"] }, direct, "addressed"],
  [{ allowFrom: ["ann"] }, { ...thread, mentioned: true }, "ignored"],
  [{ groups: { g: {} } }, thread, "overheard"],
  [{ groups: { g: {} } }, { ...thread, mentioned: true }, "addressed"],
  [{ groups: { g: {} } }, { ...thread, text: "/stop" }, "addressed"],
  [{ groups: { g: {} } }, { ...thread, text: "/new" }, "overheard"],
  [{ groups: { "*": {}, c: { requireMention: false } } }, thread, "addressed"],
  [{ groups: { g: {}, c: { allowFrom: ["bob"] } } }, { ...thread, mentioned: true }, "ignored"],
])("with %j, %j is %s", (settings, message, access) => {
  const account = parseConfig({ channels: { discord: { token: "t", ...settings } } }).channels.discord.default;
  expect(accessOf(account, { type: "message", sender: { id: "ann" }, text: "hi", ...message })).toBe(access);
});
