import type { ToolPolicy } from "../policy.ts";

export const TASK_TOOLS = {
  submit: "task_submit",
  check: "task_check",
  continue: "task_continue",
  cancel: "task_cancel",
} as const;

const NAMES: readonly unknown[] = Object.values(TASK_TOOLS);
export const LONGEST_WAIT_SECONDS = 86_400;
const TIMEOUT_MS = 60_000;

export function isTaskTool(name: string | undefined): boolean {
  return NAMES.includes(name);
}

/** The tools of an agent that may delegate to these workers. */
export function taskTools(workers: readonly { readonly name: string; readonly description: string }[]): ToolPolicy[] {
  if (workers.length === 0) return [];
  const list = workers.map(({ name, description }) => (description ? `${name} (${description})` : name)).join(", ");
  const worker = { type: "string", enum: workers.map(({ name }) => name) };
  const text = { type: "string", description: "Everything that the worker needs. It cannot see this conversation." };
  const task = { type: "string", description: "The task's id." };
  const turn = { type: "integer", description: "The task's newest turn." };
  const wait_seconds = { type: "integer", maximum: LONGEST_WAIT_SECONDS, description: "How long to wait for its end." };
  return [
    tool(TASK_TOOLS.submit, `Start a task and go on. Its result arrives later as a message. Workers: ${list}.`, {
      worker,
      text,
    }),
    tool(TASK_TOOLS.check, "Get a task's state, and its result if it has ended.", { task }, { wait_seconds }),
    tool(TASK_TOOLS.continue, "Give a task that has ended more to do. The worker remembers it.", { task, turn, text }),
    tool(TASK_TOOLS.cancel, "Stop a task. What it has done stays done.", { task }),
  ];
}

function tool(name: string, description: string, required: object, optional: object = {}): ToolPolicy {
  const schema = { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) };
  const definition = { name, description, parameters: JSON.stringify(schema) };
  return { definition, readOnly: name === TASK_TOOLS.check, timeoutMs: TIMEOUT_MS };
}
