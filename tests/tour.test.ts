import { rm } from "node:fs/promises";
import { join } from "node:path";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TaskState } from "@turnpike/contracts/task";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { expect, onTestFinished, test } from "vitest";
import { turnpike } from "./src/process.ts";
import { Stack } from "./src/stack.ts";

test("a start without a model shows a tool call and its timeline, and only the first one adds history", async () => {
  const stack = await Stack.start({ idle: true });
  onTestFinished(() => stack.stop());
  await rm(stack.configFile);
  const env = { NATS_URL: stack.nats.url, DATABASE_URL: stack.databaseUrl, XDG_STATE_HOME: stack.dir };

  async function start() {
    const args = ["up", "--data", join(stack.dir, "data"), "--http-port", "0", "--grpc-port", "0"];
    const running = turnpike(args, env, { cwd: stack.dir });
    onTestFinished(() => running.kill());
    const [, url, key, tour] = await running.printed(/HTTP +(\S+).*Key +(\S+).*(A conversation.*)Try:/s);
    const { sessions } = await stack.client(SessionServiceDefinition, key, url).list({});
    const { draft } = await stack.client(PlanServiceDefinition, key, url).get({ name: "scripted" });
    const { approvals } = await stack.client(ApprovalServiceDefinition, key, url).list({});
    const { tasks } = await stack.client(TaskServiceDefinition, key, url).list({});
    await running.kill();
    return { tour, sessions, approvals, tasks, changes: draft.changes };
  }

  const first = await start();
  expect(first.tour).toMatch(/calls clock\(\{\}\).*regular \(simple_task\), P\(simple\).*primary \(complex_task\)/s);
  expect(first.sessions.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["release-plan", "tour", "trip-notes"]),
  );
  expect(first.changes).toEqual([{ path: "threshold", before: "0.8", after: "0.65" }]);
  expect([first.approvals, first.tasks]).toMatchObject([[{ agent: "careful" }], [{ state: TaskState.SUCCEEDED }]]);
  expect(await start()).toEqual(first);
});
