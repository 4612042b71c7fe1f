import { expect, test } from "vitest";
import { parseConfig } from "../load.ts";
import { accountsOf } from "./channels.ts";

test("a platform's own keys are its default account, which is closed, and others inherit nothing", () => {
  const { channels } = parseConfig({
    channels: { telegram: { token: " a\n", allowFrom: [1001], accounts: { sales: { token: "b", tenant: "acme" } } } },
  });
  const closed = { pairing: true, groups: new Map(), stream: true, apiRoot: "https://api.telegram.org" };
  expect({ ...channels.telegram }).toEqual({
    default: { ...closed, token: "a", tenant: "default", allowFrom: ["1001"] },
    sales: { ...closed, token: "b", tenant: "acme", allowFrom: [] },
  });
  expect(accountsOf(channels)).toEqual({ telegram: ["sales", "default"] });
  expect(accountsOf(parseConfig({}).channels)).toEqual({});
});

test.each([
  [{ telegam: {} }, 'did you mean "telegram"'],
  [{ telegram: { token: "a", acounts: {} } }, 'did you mean "accounts"'],
  [{ telegram: { allowFrom: ["1"] } }, "channels.telegram.token"],
  [{ telegram: { token: "a", allowFrom: ["@ann"] } }, "expected a user's id"],
  [{ telegram: { token: "a", webhook: { url: "http://a.example", secret: "s" } } }, "only https"],
  [{ telegram: { token: "a", webhook: { url: "https://a.example", secret: "s+" } } }, "letters, digits"],
  [{ telegram: { token: "a", accounts: { default: { token: "b" } } } }, "the keys above are that account"],
  [{ discord: { token: "a", accounts: { two: { token: "a" } } } }, "is also the token"],
  [{ discord: { token: "a", allowFrom: [2 ** 60] } }, "channels.discord.allowFrom[0]"],
  [{ slack: { accounts: { team: { token: "a" } } } }, 'channels.slack.accounts.team: give either "appToken"'],
])("%j is refused", (channels, reason) => {
  expect(() => parseConfig({ channels })).toThrow(reason);
});

test("transcription names a provider that exists", () => {
  expect(() => parseConfig({ transcription: { model: "opnai/whisper-1" } })).toThrow('did you mean "openai"');
});
