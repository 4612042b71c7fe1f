// Writes this release's sample, which every later release must open:  node tests/releases/write.ts VERSION
import { strictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { FakeTelegram } from "@turnpike/testkit/fake-chat";
import { channelsOf } from "../src/chats.ts";
import { CONFIG, RELEASES, viewsOf } from "../src/release.ts";
import { outcomeOf, Stack } from "../src/stack.ts";

const version = process.argv[2];
if (!version) throw new Error("Give the release's version.");

const chat = new FakeTelegram();
const hook = createServer((_, response) => response.writeHead(204).end());
await Promise.all([chat.start(), once(hook.listen(0, "127.0.0.1"), "listening")]);
const access = () => ({ allowFrom: [chat.user(1)], groups: { [chat.group(1).id]: {} } });
const stack = await Stack.start({
  config: {
    ...CONFIG,
    channels: channelsOf([{ account: "default", chat }], access),
    hooks: { check: { url: `http://127.0.0.1:${(hook.address() as AddressInfo).port}`, on: ["beforeTool"] } },
  },
});
stack.fake.script = ({ last }) => {
  if (last.text === "hang") return new Promise(() => {});
  if (last.text === "fail") return { error: { status: 400, message: "no" } };
  const isCall = last.role === "user" && last.text.startsWith("{");
  return isCall ? { toolCalls: [JSON.parse(last.text)] } : `heard: ${last.text.slice(0, 40)}`;
};

const call = (name: string, given = {}) => JSON.stringify({ name, arguments: given });
async function until(sessionId: string, event: Parameters<Stack["events"]>[1], count = 1): Promise<void> {
  while ((await stack.events(sessionId, event)).length < count) await sleep(20);
}

try {
  const { sessions } = stack;
  const media = [
    { mimeType: "image/png", fileName: "", source: { $case: "data", value: Buffer.from("pixels") } } as const,
  ];
  const first = await stack.say("Grüße 👋", { session: "plain", media, idempotencyKey: "first" });
  const { sessionId } = first;
  await stack.say("Grüße 👋", { session: "plain", media, idempotencyKey: "first" });
  await sessions.giveFeedback({ sessionId, feedback: { score: 0.25, comment: "thin" } });
  await outcomeOf(sessions.watch(await sessions.regenerate({ sessionId, nodeId: first.nodeId })));
  for (const text of ["/queue collect", "/btw why?", "fail", call("memory_save", { text: "likes tea" })]) {
    await stack.say(text, { sessionId });
  }
  const approved = await sessions.send({ sessionId, text: call("clock") });
  await until(sessionId, "approvalRequested");
  await stack.client(ApprovalServiceDefinition).answer({ id: `${sessionId}.1`, approved: true });
  await outcomeOf(sessions.watch(approved));
  await sessions.send({ sessionId, text: call("lookup"), tools: [{ name: "lookup" }] });
  await until(sessionId, "callerAsked");
  await stack.say("/stop gently", { sessionId });
  await sessions.stop({ sessionId });

  const parent = await stack.say(call("task_submit", { worker: "clerk", text: "file it" }), { session: "parent" });
  await until(parent.sessionId, "turnFinished", 2);
  for (const agent of ["brief", "summed"]) {
    for (const text of ["one", "two", "three", "four", "/compact"]) await stack.say(text, { agent, session: agent });
  }
  const { nodes } = await sessions.getTree(parent);
  await sessions.import({ agent: "main", session: "imported", tree: { nodes, leafId: nodes.at(-1)?.id } });
  const body = JSON.stringify({ model: "auto", messages: [{ role: "user", content: "through the gateway" }] });
  const headers = { authorization: "Bearer admin-key", "x-session-id": "relayed" };
  await fetch(`${stack.url}/v1/chat/completions`, { method: "POST", headers, body });
  const [user, group] = [chat.user(1), chat.group(1)];
  chat.say({ user, chat: group, text: "overheard", mention: false });
  chat.say({ user, chat: group, text: "asked", mention: true });
  await chat.until(() => chat.sentTo(group).find(({ text }) => text.includes("heard")));
  const listed = (await sessions.list({})).sessions;
  await until(listed.find(({ conversation }) => conversation?.channel === "telegram")?.id ?? "", "replyEnded");

  const keys = stack.client(KeyServiceDefinition);
  const [valid, revoked] = [await keys.create({ name: "valid" }), await keys.create({ name: "revoked" })];
  await keys.revoke({ name: "revoked" });
  const running = await sessions.send({ agent: "main", session: "running", text: "hang" });
  await until(running.sessionId, "stepStarted");
  // It comes last, because a restore writes the commits after a gap anew.
  const erased = await stack.say("gone", { session: "erased" });
  await sessions.erase(erased);

  const sessionIds = listed.map(({ id }) => id);
  const sample = {
    ...{ sessionIds, running, erased: erased.sessionId, secrets: { valid: valid.secret, revoked: revoked.secret } },
    views: await viewsOf(stack, sessionIds),
  };
  const backup = join(RELEASES, `${version}.backup`);
  const { code, stderr } = await stack.cli(["backup", backup]);
  strictEqual(code, 0, stderr);
  chmodSync(backup, 0o644);
  writeFileSync(join(RELEASES, `${version}.json`), `${JSON.stringify(sample)}\n`);
  const image = ["build", "--exclude-source-info", "-o", join(RELEASES, `${version}.binpb`)];
  execFileSync("node_modules/.bin/buf", image, { cwd: join(RELEASES, "../..") });
} finally {
  await stack.stop();
  await chat.close();
  hook.close();
}
