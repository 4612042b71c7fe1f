import { TurnpikeError } from "@turnpike/contracts/error";
import { CallOrigin } from "@turnpike/contracts/ledger";
import type { ToolCall } from "@turnpike/contracts/message";
import { parseArguments, textResult } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import { type Task, TaskState } from "@turnpike/contracts/task";
import type { ToolJob } from "@turnpike/contracts/work";
import { sendToInbox } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { describeTask, originOf, TASK_TOOLS, toolJobId, waitMsOf } from "@turnpike/session";
import type { Runner } from "./runner.ts";

/**
 * Runs a call of a task tool and sends its result to the inbox, unless the task's report will answer the call later.
 */
export async function delegate(runner: Runner, address: Address, job: ToolJob, state: SessionState): Promise<void> {
  const { call } = job;
  if (!call) return;
  const result = await perform(runner, address, job, call, state).then(
    (task) => task && textResult(call.id, describeTask(task), false),
    (error: unknown) => {
      if (!(error instanceof TurnpikeError) || error.kind === "unavailable") throw error;
      return textResult(call.id, error.message, true);
    },
  );
  if (!result) return;
  const input = { $case: "toolOutcome", value: { epoch: job.epoch, result } } as const;
  await sendToInbox(runner.bus, address, input);
}

async function perform(
  runner: Runner,
  address: Address,
  job: ToolJob,
  call: ToolCall,
  state: SessionState,
): Promise<Task | undefined> {
  const { tasks } = runner;
  const { tenant, sessionId } = address;
  const { key, user } = originOf(state, "");
  const delegatedBy = CallOrigin.create({ key, user });
  const parent = { parentNodeId: state.context.at(-1)?.id ?? "", delegatedBy, labels: state.labels };
  const given = parseArguments(call) ?? {};
  const text = (name: string) => {
    const value = given[name];
    if (typeof value === "string") return value;
    throw new TurnpikeError("invalid", "bad_arguments", `The argument "${name}" must be a string.`);
  };

  if (call.name === TASK_TOOLS.submit) {
    const [worker, { workers }] = [text("worker"), (await runner.policies.get(tenant, state)).agent];
    if (!workers.includes(worker))
      throw new TurnpikeError("forbidden", "unknown_worker", `Your workers: ${workers.join(", ")}.`);
    const idempotencyKey = toolJobId(job);
    return tasks.submit(tenant, { worker, text: text("text"), parentId: sessionId, idempotencyKey, ...parent });
  }
  const task = await tasks.get(tenant, text("task"), sessionId);
  if (call.name === TASK_TOOLS.continue) {
    const turn = Number.isInteger(given.turn) ? Math.max(0, Number(given.turn)) : 0;
    return tasks.continue(tenant, { id: task.id, turn, text: text("text"), ...parent });
  }
  if (task.state !== TaskState.RUNNING) {
    // Send the report now, so that it arrives before this result and does not start a turn of its own afterwards.
    await tasks.report(tenant, task);
    return task;
  }
  if (call.name === TASK_TOOLS.check) return waitMsOf({ call }) > 0 ? undefined : task;
  await tasks.cancel(tenant, task);
  return undefined;
}
