import { WebClient } from "@slack/web-api";
import { parseConfig } from "@turnpike/config";
import { Place } from "@turnpike/contracts/reply";
import { freePort } from "@turnpike/testkit";
import { createEmulator } from "emulate";
import { expect, onTestFinished, test } from "vitest";
import { adapter } from "./adapter.ts";

const token = "test_token_admin";

// A second opinion: this Slack was written by other people.
test("the adapter posts, threads, edits, reacts and deletes on the emulate package's Slack", async () => {
  const port = await freePort();
  const emulator = await createEmulator({ service: "slack", port });
  onTestFinished(() => emulator.close());
  const apiRoot = `http://127.0.0.1:${port}/api`;
  const slack = adapter(
    parseConfig({ channels: { slack: { token, apiRoot, signingSecret: "s" } } }).channels.slack.default,
  );
  const web = new WebClient(token, { slackApiUrl: `${apiRoot}/`, retryConfig: { retries: 0 } });
  const [{ id: channel }] = (await web.conversations.list()).channels;

  const stop = new AbortController();
  await slack.listen({ report: () => stop.abort() }, stop.signal);
  expect(await slack.nameOf((await web.auth.test()).user_id)).toMatch(/\w/);

  const root = await slack.post(Place.create({ conversation: { peerId: channel } }), { text: "root" }, { key: "1" });
  const place = Place.create({ conversation: { peerId: channel, threadId: root }, messageId: root });
  const preview = await slack.post(place, { text: "So far" }, { key: "2" });
  await slack.edit(place.conversation, preview, "So far, so good");
  await slack.remove(place.conversation, await slack.post(place, { text: "gone" }, { key: "3" }));
  const buttons = [{ label: "Approve", value: "yes" }];
  await slack.post(place, { text: "May I?", buttons }, { key: "4", inDoubtSinceMs: Date.now() });
  await slack.showTyping(place);

  expect((await web.conversations.replies({ channel, ts: root })).messages).toMatchObject([
    { text: "root", reactions: [{ name: "eyes" }] },
    { text: "So far, so good" },
    { text: "May I?", blocks: [{ type: "section" }, { elements: [{ value: "yes" }] }] },
  ]);
  const nowhere = Place.create({ conversation: { peerId: "C0NOWHERE" } });
  expect(await slack.post(nowhere, { text: "x" }, { key: "5" }).catch(slack.explain)).toMatchObject({
    kind: "refused",
  });
});
