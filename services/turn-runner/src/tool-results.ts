import type { Agent } from "@turnpike/config";
import type { ToolResult } from "@turnpike/contracts/message";
import type { OpenCall, SessionState } from "@turnpike/contracts/state";
import type { Task } from "@turnpike/contracts/task";
import type { ToolOutcome } from "@turnpike/contracts/work";
import type { HookOrigin } from "@turnpike/hooks";
import { CHECK_CALL, callAwaiting, type Input, isCheckOutcome, TASK_TOOLS } from "@turnpike/session";
import { storeResult } from "@turnpike/tools";
import type { Runner } from "./runner.ts";
import { type Checked, checkHistory, checkReport, checkResult } from "./tool-hooks.ts";

type Context = Pick<Runner, "bus" | "hooks"> & { readonly agent: Agent };

/**
 * Prepares an input that carries a result, whether it comes from tool-executor, a caller or a task. The `afterTool`
 * hooks see the whole result first, and only what they leave is stored. Any other input is returned as it is.
 */
export async function prepareResult(
  { bus, hooks }: Pick<Runner, "bus" | "hooks">,
  origin: HookOrigin,
  agent: Agent,
  state: SessionState,
  input: Input,
): Promise<Input> {
  const { value, abort } = await prepareInput({ bus, hooks, agent }, origin, state, input);
  return abort ? { type: "Abort", last: value, failure: abort } : value;
}

async function prepareInput(
  context: Context,
  origin: HookOrigin,
  state: SessionState,
  input: Input,
): Promise<Checked<Input>> {
  if (input.type === "RecordToolOutcome") {
    const { value: outcome, abort } = await prepareOutcome(context, origin, state, input.outcome);
    return { value: { ...input, outcome }, abort };
  }
  if (input.type !== "Admit") return { value: input };
  const { message } = input;
  const { id, action } = message;
  const { results: batch, history } = action?.$case === "say" ? action.value : {};
  if (!batch && !history && action?.$case !== "result" && action?.$case !== "report") return { value: input };
  // The session ignores the content of a message that it has already admitted.
  if (state.recent.some(({ messageId }) => messageId === id)) return { value: input };
  if (action?.$case === "say" && history) {
    const { value: checked, abort } = await checkHistory(context.hooks, origin, history, action.value.lastCopiedId);
    const value = { ...action.value, history: checked };
    return { value: { ...input, message: { ...message, action: { ...action, value } } }, abort };
  }
  if (action?.$case === "say") {
    const { value: results, abort } = await prepareBatch(context, origin, state, batch?.results ?? []);
    const value = { ...action.value, results: { results } };
    return { value: { ...input, message: { ...message, action: { ...action, value } } }, abort };
  }
  if (action?.$case === "result") {
    const { value, abort } = await prepareOutcome(context, origin, state, action.value);
    return { value: { ...input, message: { ...message, action: { ...action, value } } }, abort };
  }
  if (action?.$case !== "report") return { value: input };
  const { value, abort } = await checkReport(
    context.hooks,
    origin,
    id,
    withoutUnseenText(context, origin, action.value),
  );
  return { value: { ...input, message: { ...message, action: { ...action, value } } }, abort };
}

/** A check's reason may quote the answer, and a report's hooks see only the answer. `task_check` has both. */
function withoutUnseenText({ hooks }: Context, origin: HookOrigin, task: Task): Task {
  if (!task.acceptance || !hooks.has("afterTool", origin, TASK_TOOLS.check)) return task;
  return { ...task, acceptance: { ...task.acceptance, reason: "" } };
}

async function prepareBatch(
  context: Context,
  origin: HookOrigin,
  state: SessionState,
  results: readonly ToolResult[],
): Promise<Checked<ToolResult[]>> {
  const epoch = state.turn?.callsEpoch ?? 0;
  const prepared = await Promise.all(
    results.map((result) => prepareOutcome(context, origin, state, { epoch, result })),
  );
  return {
    value: prepared.flatMap(({ value }) => value.result ?? []),
    abort: prepared.find(({ abort }) => abort)?.abort,
  };
}

async function prepareOutcome(
  { bus, hooks, agent }: Context,
  origin: HookOrigin,
  state: SessionState,
  outcome: ToolOutcome,
): Promise<Checked<ToolOutcome>> {
  if (outcome.result && isCheckOutcome(state, outcome)) {
    // A check's words go to the model, as a tool's do. After an abort there is no result, so the answer is not given.
    const { value, abort } = await checkResult(hooks, origin, CHECK_CALL, outcome.result);
    return { value: { ...outcome, result: abort ? undefined : value }, abort };
  }
  const open = callAwaiting(state, outcome);
  // The session ignores a result that no call waits for.
  if (!open?.call || !outcome.result) return { value: outcome };
  const { value: checked, abort } = await checkResult(hooks, origin, open.call, outcome.result);
  const result = isTaskCall(open) ? checked : await storeResult(checked, { agent, bus, address: origin });
  return { value: { ...outcome, result }, abort };
}

/**
 * A task tool's result is never stored for paging, because an agent that has only workers has no `read_result` tool.
 */
function isTaskCall({ call, atCaller }: OpenCall): boolean {
  return !atCaller && Object.values(TASK_TOOLS).some((name) => name === call?.name);
}
