import type { Failure } from "@turnpike/contracts/attempt";
import type { Tree } from "@turnpike/contracts/inbound";
import { type Part, Role, type ToolCall, type ToolResult } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { callsOf, resultsOf, textOf, textResult } from "@turnpike/contracts/parts";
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
  const actor = { agent: job.agent, ownAgent: job.agentRef?.own };
  return { ...job, mayStoreResult: !hooks.has("afterTool", actor, job.call?.name) };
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
 * A client sends its results again as it first gave them, so those of a history that starts a session have to pass the
 * hooks too. Those up to the node `lastCopiedId` came from the log, and have passed them already.
 */
export async function checkHistory(
  hooks: Hooks,
  origin: HookOrigin,
  history: Tree,
  lastCopiedId: string | undefined,
): Promise<Checked<Tree>> {
  const calls = new Map<string, ToolCall>();
  const nodes: Node[] = [];
  let abort: Failure | undefined;
  const lastCopied = history.nodes.findIndex(({ id }) => id === lastCopiedId);
  for (const [index, node] of history.nodes.entries()) {
    for (const call of callsOf(node.message?.parts)) calls.set(call.id, call);
    const [result] = resultsOf(node.message?.parts);
    const call = result && calls.get(result.callId);
    if (!call || index <= lastCopied || !hooks.has("afterTool", origin, call.name)) nodes.push(node);
    else {
      const checked = await checkResult(hooks, origin, call, result);
      abort ??= checked.abort;
      const parts: Part[] = [{ kind: { $case: "toolResult", value: checked.value } }];
      nodes.push({ ...node, message: { role: Role.TOOL, parts } });
    }
  }
  return { value: { ...history, nodes }, abort };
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
