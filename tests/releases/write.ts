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
import { Status } from "@turnpike/contracts/event";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { FakeTelegram } from "@turnpike/testkit/fake-chat";
import { channelsOf } from "../src/chats.ts";
import { CONFIG, call, RELEASES, script, viewsOf } from "../src/release.ts";
import { SdkConversation } from "../src/sdk.ts";
import { outcomeOf, Stack } from "../src/stack.ts";

const version = process.argv[2];
if (!version) throw new Error("Give the release's version.");

const chat = new FakeTelegram();
const hook = createServer((_, response) => response.writeHead(204).end());
await Promise.all([chat.start(), once(hook.listen(0, "127.0.0.1"), "listening")]);
const access = () => ({ allowFrom: [chat.user(1)], groups: { [chat.group(1).id]: {} } });
const config = {
  ...CONFIG,
  channels: channelsOf([{ account: "default", chat }], access),
  hooks: { check: { url: `http://127.0.0.1:${(hook.address() as AddressInfo).port}`, on: ["beforeTool" as const] } },
};
const stack = await Stack.start({ config: { agents: { careful: CONFIG.agents.careful } }, idle: true });
stack.fake.script = (request) => (request.last.text === "hang" ? new Promise(() => {}) : script(request));

async function until(sessionId: string, event: Parameters<Stack["events"]>[1], count = 1): Promise<void> {
  while ((await stack.events(sessionId, event)).length < count) await sleep(20);
}

/** An approval expires within 30 days, and the sample must last longer. So a server whose clock is ahead asks for it. */
async function leaveApprovalWaiting(): Promise<string> {
  const fiftyYearsAhead = "const now = Date.now; Date.now = () => now() + 50 * 365 * 86_400_000;";
  const server = await stack.up({
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(fiftyYearsAhead)}`,
  });
  const { sessionId } = await stack.sessions.send({ agent: "careful", session: "waiting", text: call("clock") });
  await until(sessionId, "approvalRequested");
  await server.kill();
  return `${sessionId}.1`;
}

/** Returns what a client needs to continue the tool loop that is left open, and the session that was rated. */
async function useGateway() {
  const unnamed = new SdkConversation(stack.url, "openai-responses", "judged");
  await unnamed.say("without a name");
  await unnamed.say("and once more");
  const looping = new SdkConversation(stack.url, "anthropic", "judged", {
    tools: ["search"],
    headers: { "x-session-id": "looping" },
  });
  await looping.say("before the loop");
  const answer = await looping.say(call("search"));
  const rated = new SdkConversation(stack.url, "openai-chat", "judged", { headers: { "x-session-id": "rated" } });
  await rated.say("rate this");
  await stack.sessions.giveFeedback({ sessionId: rated.sessionId, feedback: { score: 0.1, comment: "wrong" } });
  const saved = ({ sessionId, history }: SdkConversation) => ({ sessionId, history });
  return { unnamed: saved(unnamed), looping: { ...saved(looping), answer }, rated: saved(rated) };
}

/** Returns a result that was too long for the model, with the arguments that `read_result` takes for its next page. */
async function pageResult() {
  const content = Array.from({ length: 400 }, (_, index) => `<${index}>`).join("");
  const to = { agent: "judged", session: "paged" };
  await stack.say(call("write_file", { path: "long", content }), to);
  const { sessionId } = await stack.say(call("read_file", { path: "long" }), to);
  const [, shown, next = ""] =
    /^(.*?)\n\[.*read_result with (\{.*?\})/s.exec(stack.fake.requests.at(-1)?.last.text ?? "") ?? [];
  return { sessionId, next: JSON.parse(next), nextText: content.slice(shown?.length).slice(0, 40) };
}

try {
  const approval = await leaveApprovalWaiting();
  await stack.configure(config);
  await stack.up();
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
  const gateway = await useGateway();
  const paged = await pageResult();
  // A commit over 512 KB is kept in the object store.
  const large = await stack.say("something ".repeat(54_000), { agent: "brief", session: "large" });
  strictEqual(large.status, Status.COMPLETED);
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
    ...{ approval, gateway, paged },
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
