import type { Failure } from "@turnpike/contracts/attempt";
import type { ToolCall, ToolResult } from "@turnpike/contracts/message";
import { textOf, textResult } from "@turnpike/contracts/parts";
import { type Task, TaskState } from "@turnpike/contracts/task";
import type { ToolJob } from "@turnpike/contracts/work";
import { type HookOrigin, type Hooks, isDenial } from "@turnpike/hooks";
import { TASK_TOOLS } from "@turnpike/session";

/** A value as the `afterTool` hooks have left it. If `abort` is set, they also want the turn to end. */
export interface Checked<Value> {
  readonly value: Value;
  readonly abort?: Failure | undefined;
}

/** Lets tool-executor store a result only if no hook has to see it first. That saves a large result one copy. */
export function withStorePermission(hooks: Hooks, job: ToolJob): ToolJob {
  return { ...job, mayStoreResult: !hooks.has("afterTool", job.agent, job.call?.name) };
}

/** A result that a hook denies is replaced by the reason, and loses its media. */
export async function checkResult(
  hooks: Hooks,
  origin: HookOrigin,
  call: ToolCall,
  result: ToolResult,
): Promise<Checked<ToolResult>> {
  const outcome = await hooks.afterTool(origin, call, result);
  if (!isDenial(outcome)) return { value: outcome };
  return {
    value: textResult(call.id, `The tool ran, but its result is withheld. ${outcome.message}`, false),
    abort: outcome.code === "hook_aborted" ? outcome : undefined,
  };
}

/**
 * A task's report gives the parent's model the same answer that `task_check` would. So the hooks see the answer, or
 * the cause of the failure, as the result of such a call.
 */
export async function checkReport(
  hooks: Hooks,
  origin: HookOrigin,
  reportId: string,
  task: Task,
): Promise<Checked<Task>> {
  if (task.state === TaskState.CANCELLED) return { value: task };
  const failure = task.state === TaskState.FAILED ? task.failure : undefined;
  const call = { id: reportId, name: TASK_TOOLS.check, arguments: JSON.stringify({ task: task.id }) };
  const result = textResult(reportId, failure?.message ?? task.result, failure !== undefined);
  const { value, abort } = await checkResult(hooks, origin, call, result);
  const text = textOf(value.parts);
  return { value: failure ? { ...task, failure: { ...failure, message: text } } : { ...task, result: text }, abort };
}
