import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Status } from "@turnpike/contracts/event";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { expect, onTestFinished, test } from "vitest";
import { CONFIG, RELEASES, viewsOf } from "./src/release.ts";
import { outcomeOf, Stack } from "./src/stack.ts";

test.each(globSync("*.backup", { cwd: RELEASES }))("%s reads as it did, and its sessions go on", async (file) => {
  const sample = JSON.parse(readFileSync(join(RELEASES, file.replace(/backup$/, "json")), "utf8"));
  const stack = await Stack.start({ config: CONFIG, idle: true });
  onTestFinished(() => stack.stop());
  const restored = await stack.cli(["restore", join(RELEASES, file)], { env: { NATS_URL: stack.nats.url } });
  expect(restored.code, restored.stderr).toBe(0);
  await stack.up();

  // A later release may add fields.
  expect(await viewsOf(stack, sample.sessionIds)).toMatchObject(sample.views);
  await expect(stack.sessions.getTree({ sessionId: sample.erased })).rejects.toMatchObject({ code: "unknown_session" });
  const listWith = (secret) => stack.client(SessionServiceDefinition, secret).list({});
  await expect(listWith(sample.secrets.revoked)).rejects.toMatchObject({ code: "invalid_api_key" });

  expect((await outcomeOf(stack.sessions.watch({ ...sample.running, cursor: "" }))).status).toBe(Status.COMPLETED);
  const { sessions } = await listWith(sample.secrets.valid);
  const hosted = sessions.filter(({ agent, conversation }) => agent && conversation.channel !== "task");
  expect(hosted.length).toBeGreaterThan(5);
  for (const { id, leafId } of hosted) {
    expect((await stack.say("again", { sessionId: id })).status).toBe(Status.COMPLETED);
    expect((await stack.sessions.getTree({ sessionId: id })).nodes.map(({ parentId }) => parentId)).toContain(leafId);
  }
});
