import type { McpServer } from "@modelcontextprotocol/server";
import { describeAcceptance } from "@turnpike/contracts/acceptance";
import { type Task, TaskState } from "@turnpike/contracts/task";
import { SubmitTaskRequest, TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { keyOfCaller } from "@turnpike/hosted-sessions";
import { TASK_TOOLS } from "@turnpike/session";
import { assignmentIdOf } from "@turnpike/tasks";
import { mayUse } from "@turnpike/tenancy";
import { z } from "zod";
import { handlersOf } from "../api-service.ts";
import { tokenOf } from "../model-api/hosted-answer.ts";
import { requireSameUser } from "./earlier-work.ts";
import { type Followed, followStored, pendingResult, waitSeconds } from "./follow.ts";
import { type Result, result } from "./result.ts";
import { type RequestScope, type ToolCall, toolCallback } from "./tool.ts";

const text = z.string().describe("Everything that the worker needs. It cannot see your conversation.");
const task = z.string().describe("The task's id.");
const submitInput = z.strictObject({
  worker: z.string(),
  text,
  idempotency_key: z
    .string()
    .min(1)
    .max(256)
    .describe("A new UUID for each task. A repeat with it gets the same task."),
});
const checkInput = z.strictObject({ task, wait_seconds: waitSeconds });
const continueInput = z.strictObject({ task, turn: z.int().min(1).describe("The task's newest turn."), text });
const cancelInput = z.strictObject({ task });

/** The tools that a hosted agent has for delegating, if the config has workers that the caller may use. */
export function registerTaskTools(server: McpServer, scope: RequestScope): void {
  const config = scope.context.config();
  const workers = Object.entries(config.workers).filter(([name, { agent }]) =>
    mayUse(config, scope.caller, "agents", agent ?? name),
  );
  if (workers.length === 0) return;
  const tasks = handlersOf(scope.services, TaskServiceDefinition);
  const listed = workers.map(([name, { description }]) => (description ? `${name} (${description})` : name)).join(", ");
  const common = { outputSchema: result, annotations: { idempotentHint: true } };

  async function ownTask(id: string, call: ToolCall): Promise<Task> {
    const found = await tasks.get({ id }, call);
    requireSameUser(call, found.labels);
    return found;
  }

  server.registerTool(
    TASK_TOOLS.submit,
    { ...common, description: `Start a task in the background. Workers: ${listed}.`, inputSchema: submitInput },
    toolCallback(scope, async ({ worker, text, idempotency_key }: z.output<typeof submitInput>, call) => {
      // Models make up the same keys, so a key must not find the task of another API key or end user.
      const idempotencyKey = keyOfCaller(call.caller, call.labels.user, idempotency_key);
      const request = SubmitTaskRequest.create({ worker, text, idempotencyKey, ...call.labels });
      return resultOf(await tasks.submit(request, call));
    }),
  );

  server.registerTool(
    TASK_TOOLS.check,
    {
      description: "Wait for a task to end, and get its state and result.",
      inputSchema: checkInput,
      outputSchema: result,
      annotations: { readOnlyHint: true },
    },
    toolCallback(scope, async ({ task: id, wait_seconds }: z.output<typeof checkInput>, call) => {
      const before = await ownTask(id, call);
      if (before.state !== TaskState.RUNNING) return resultOf(before);
      // Following the task's session, unlike `TaskService.Wait`, shows its progress and its approvals.
      const followed = await followStored(
        scope,
        call,
        { sessionId: id, token: tokenOf(assignmentIdOf(before)) },
        wait_seconds,
      );
      return resultOf(await tasks.get({ id }, call), followed);
    }),
  );

  server.registerTool(
    TASK_TOOLS.continue,
    {
      ...common,
      description: "Give a task that has ended more to do. The worker remembers it.",
      inputSchema: continueInput,
    },
    toolCallback(scope, async ({ task: id, turn, text }: z.output<typeof continueInput>, call) => {
      await ownTask(id, call);
      return resultOf(await tasks.continue({ id, turn, text }, call));
    }),
  );

  server.registerTool(
    TASK_TOOLS.cancel,
    { ...common, description: "Stop a task. What it has done stays done.", inputSchema: cancelInput },
    toolCallback(scope, async ({ task: id }: z.output<typeof cancelInput>, call) => {
      await ownTask(id, call);
      // The call has done its job however the task has ended, so it is no error.
      return { ...resultOf(await tasks.cancel({ id }, call)), error: undefined };
    }),
  );
}

function resultOf({ id: task, turn, state, result: text, failure, acceptance }: Task, followed?: Followed): Result {
  const common = { task, turn, acceptance: acceptance && describeAcceptance(acceptance) };
  if (state === TaskState.RUNNING)
    return { ...pendingResult(followed, `${TASK_TOOLS.check} with this task`), ...common };
  if (state === TaskState.SUCCEEDED) return { status: "completed", text, ...common };
  const status = state === TaskState.CANCELLED ? "stopped" : "failed";
  const { code = status, message = "The task ended without a result." } = failure ?? {};
  return { status, error: { code, message }, ...common };
}
