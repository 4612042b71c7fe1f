import { collect } from "@turnpike/client/pages";
import { describeAcceptance, summariseAcceptance } from "@turnpike/contracts/acceptance";
import { CheckStatus } from "@turnpike/contracts/check";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Task, TaskState } from "@turnpike/contracts/task";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { type LabelOptions, positiveInteger, tags, userName } from "../options.ts";
import { type JsonOption, print, resultCommand, table } from "../output.ts";

interface Options extends JsonOption, LabelOptions {
  readonly wait?: boolean;
  readonly timeout?: number;
  readonly key?: string;
  readonly parent?: string;
  readonly turn?: number;
  readonly worker?: string;
  readonly limit: number;
}

const STATES: Record<TaskState, string> = {
  [TaskState.UNSPECIFIED]: "unknown",
  [TaskState.RUNNING]: "running",
  [TaskState.SUCCEEDED]: "succeeded",
  [TaskState.FAILED]: "failed",
  [TaskState.CANCELLED]: "cancelled",
};

const tasks = () => api(TaskServiceDefinition);

export function define(command: Command): Command {
  const waitOption = ["--wait", "wait for the result, and print it in place of the id"] as const;
  const subcommands = [
    resultCommand("submit", "give a worker a task, and print its id")
      .argument("<worker>")
      .argument("<text...>")
      .option("--key <key>", "an idempotency key: a repeat returns the first task")
      .option("--parent <session>", "the session that gets the result")
      .option("--user <name>", "the end user that the task is for", userName)
      .option("--tag <name=value>", "a tag for the task's session; may be repeated", tags)
      .option(...waitOption)
      .action(async (worker: string, words: string[], options: Options) => {
        const request = { worker, text: words.join(" "), idempotencyKey: options.key, parentId: options.parent };
        await started(await tasks().submit({ ...request, user: options.user, tags: options.tag }), options);
      }),
    resultCommand("check", "show a task's state, and its result if it has one")
      .alias("show")
      .argument("<id>")
      .action(async (id: string, options: Options) => show(await tasks().get({ id }), options)),
    resultCommand("wait", "print a task's result when it has one; fails unless the task succeeds and passes its check")
      .argument("<id>")
      .option("--timeout <seconds>", "give up waiting; the task goes on", positiveInteger)
      .action(wait),
    resultCommand("continue", "give a task that has ended more to do")
      .argument("<id>")
      .argument("<text...>")
      .option("--turn <number>", "fail unless this is the task's newest turn", positiveInteger)
      .option(...waitOption)
      .action(async (id: string, words: string[], options: Options) => {
        const turn = options.turn ?? (await tasks().get({ id })).turn;
        await started(await tasks().continue({ id, turn, text: words.join(" ") }), options);
      }),
    resultCommand("cancel", "stop a task; what it has done stays done")
      .argument("<id>")
      .action(async (id: string, options: Options) => show(await tasks().cancel({ id }), options)),
    resultCommand("list", "list tasks, the most recently changed first")
      .option("--worker <name>")
      .option("--parent <session>")
      .option("--limit <count>", "the most to list", positiveInteger, 100)
      .action(list),
  ];
  for (const subcommand of subcommands) command.addCommand(subcommand);
  return command;
}

async function started(task: Task, options: Options): Promise<void> {
  if (options.wait) await wait(task.id, options);
  else print(options, Task.toJSON(task), () => task.id);
}

async function wait(id: string, options: Options): Promise<void> {
  const task = await tasks().wait({ id, timeoutMs: Math.min((options.timeout ?? 0) * 1000, 2 ** 31) });
  print(options, Task.toJSON(task), () => task.result);
  if (task.state !== TaskState.SUCCEEDED) throw new TurnpikeError("unavailable", "no_result", describe(task));
  if (task.acceptance && task.acceptance.status !== CheckStatus.PASSED) {
    throw new TurnpikeError(
      "unavailable",
      "not_accepted",
      `Acceptance of ${id}: ${describeAcceptance(task.acceptance)}`,
    );
  }
}

function show(task: Task, options: Options): void {
  print(options, Task.toJSON(task), () => describe(task));
}

function describe({ id, worker, turn, state, result, failure, acceptance }: Task): string {
  const checked = acceptance ? `Acceptance: ${describeAcceptance(acceptance)}\n` : "";
  return `${id} (worker ${worker}, turn ${turn}): ${STATES[state]}\n${checked}${failure?.message ?? result}`.trim();
}

async function list(options: Options): Promise<void> {
  const { worker, parent: parentId, limit } = options;
  const found = await collect(
    limit,
    (pageToken) => tasks().list({ worker, parentId, limit, pageToken }),
    (page) => page.tasks,
  );
  const rows = found.map(({ id, worker, turn, state, acceptance, parentId }) => {
    return [id, worker, turn, STATES[state], acceptance ? summariseAcceptance(acceptance) : "", parentId];
  });
  print(options, found.map(Task.toJSON), () =>
    table([["ID", "WORKER", "TURN", "STATE", "ACCEPTANCE", "PARENT"], ...rows]),
  );
}
