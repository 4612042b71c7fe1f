import { type Inbound, QueueMode, type Say } from "@turnpike/contracts/inbound";
import type { Part } from "@turnpike/contracts/message";
import { shortName } from "@turnpike/contracts/owned-name";
import { idleTokenLimit, requestSummary } from "../context/summaries.ts";
import { loadOf } from "../context/token-limit.ts";
import type { Recorder } from "../recorder.ts";
import { answerByCommand } from "../turn/approvals.ts";
import { describeContext, describeStatus } from "./activity.ts";
import { checkOut } from "./checkout.ts";
import { mayChoose, planRefusal } from "./plan-choice.ts";
import { parseQueueMode, QUEUE_MODE_NAMES, queueModeName, queueModeOf } from "./queue-mode.ts";
import { askSideQuestion } from "./side-question.ts";
import { stop } from "./stop.ts";

interface Command {
  readonly arguments: string;
  readonly does: string;
  /** Matches the whole of each argument that the command takes. */
  readonly takes: RegExp;
  readonly callsModel?: true;
  /** Returns false when the argument is not one that the command takes. */
  run(recorder: Recorder, messageId: string, argument: string, message: Inbound): unknown;
}

const NOTHING = /^$/;
/** Without a number, `/approve` and `/deny` list what waits. A comment may follow the number. */
const APPROVAL = /^(?:$|#?\d{1,9}(?:\s|$))/;

const reporting = (does: string, report: (recorder: Recorder) => string): Command => ({
  arguments: "",
  does,
  takes: NOTHING,
  run: (recorder, id) => recorder.reply(id, report(recorder)),
});

const COMMANDS: Readonly<Record<string, Command>> = {
  new: {
    arguments: "",
    does: "start an empty context",
    takes: NOTHING,
    run: (recorder, id, extra) => !extra && checkOut(recorder, id, { branch: undefined, run: false, parts: [] }),
  },
  stop: {
    arguments: "[gently]",
    does: "stop the running turn, at once or after a closing answer",
    takes: /^(?:gently)?$/i,
    run: (recorder, id, how) => stop(recorder, id, how.toLowerCase() === "gently"),
  },
  btw: {
    arguments: "QUESTION",
    does: "ask something on the side, leaving the context as it is",
    takes: /./s,
    callsModel: true,
    run: (recorder, _id, question, message) => question !== "" && askSideQuestion(recorder, message, question),
  },
  approve: {
    arguments: "NUMBER",
    does: "let a call that waits for approval run",
    takes: APPROVAL,
    run: (recorder, _id, argument, message) => answerByCommand(recorder, message, true, argument),
  },
  deny: {
    arguments: "NUMBER [REASON]",
    does: "refuse a call that waits for approval",
    takes: APPROVAL,
    run: (recorder, _id, argument, message) => answerByCommand(recorder, message, false, argument),
  },
  compact: {
    arguments: "[FOCUS]",
    does: "summarise the earlier turns now",
    takes: /^/,
    callsModel: true,
    run: compact,
  },
  context: reporting("show how full the context is", describeContext),
  model: {
    arguments: "[NAME|default]",
    does: "show or choose this session's plan or model",
    takes: /^\S{0,200}$/,
    run: chooseModel,
  },
  queue: {
    arguments: `[${QUEUE_MODE_NAMES.join("|")}|default]`,
    does: "show or choose what a message does during a turn",
    takes: new RegExp(`^(?:${QUEUE_MODE_NAMES.join("|")}|default|)$`, "i"),
    run: chooseQueueMode,
  },
  status: reporting("show what the session is doing", describeStatus),
  help: reporting("list the commands", () => Object.keys(COMMANDS).map(usage).join("\n")),
};

function usage(name: string): string {
  return `${`/${name} ${COMMANDS[name]?.arguments}`.trim()} - ${COMMANDS[name]?.does}`;
}

/** Splits text that begins with a known command's name. Telegram appends "@bot" to a command in a group. */
function splitCommand(parts: readonly Part[]): { name: string; argument: string } | undefined {
  const kind = parts.length === 1 ? parts[0]?.kind : undefined;
  const match = kind?.$case === "text" ? /^\s{0,8}\/([a-z]{1,16})(?:@\w{1,64})?(?:\s|$)/i.exec(kind.value) : null;
  const name = match?.[1]?.toLowerCase() ?? "";
  if (!match || !Object.hasOwn(COMMANDS, name)) return undefined;
  return { name, argument: match.input.slice(match[0].length).trim() };
}

/** Whether the whole of a message is a command. Any other message is marked as literal before it is stored. */
export function isCommand(parts: readonly Part[]): boolean {
  const command = splitCommand(parts);
  return command !== undefined && COMMANDS[command.name]?.takes.test(command.argument) === true;
}

/** Whether a stored message is a command that acts on work under way, and so must not wait behind other messages. */
export function isUrgentCommand({ parts, literal }: Say): boolean {
  return !literal && ["stop", "approve", "deny"].includes(splitCommand(parts)?.name ?? "");
}

/**
 * Returns the handler of a stored message's command, or undefined if its text goes to the model. An item of format 1
 * can hold a command with an argument that `isCommand` refuses, and is still a command.
 */
export function parseCommand({ parts, literal }: Say): ((recorder: Recorder, message: Inbound) => void) | undefined {
  const command = literal ? undefined : splitCommand(parts);
  if (!command) return undefined;
  return (recorder, message) => {
    const refusal = COMMANDS[command.name]?.callsModel && planRefusal(recorder, message);
    if (refusal) return recorder.refuse(message.id, refusal.code, refusal.message);
    if (COMMANDS[command.name]?.run(recorder, message.id, command.argument, message) !== false) return;
    recorder.refuse(message.id, "bad_command", `Usage: ${usage(command.name)}`);
  };
}

function compact(recorder: Recorder, messageId: string, focus: string): void {
  const { state, policy } = recorder;
  const tokenLimit = idleTokenLimit(state, policy);
  if (policy.fault) recorder.refuse(messageId, policy.fault.code, policy.fault.message);
  else if (state.summarising) recorder.reply(messageId, "A summary is already being written.");
  else if (!tokenLimit || !requestSummary(recorder, loadOf(state, policy, tokenLimit), tokenLimit, messageId, focus)) {
    const { preserveRecent } = policy.agent.compaction;
    recorder.reply(messageId, `Nothing to summarise: the newest ${preserveRecent} messages are always kept.`);
  }
}

function chooseModel(recorder: Recorder, messageId: string, name: string, inbound: Inbound): void {
  const { state, policy } = recorder;
  const choices = policy.agent.models.filter((choice) => mayChoose(recorder, inbound, choice));
  const alike = (choice: string) => shortName(choice).toLowerCase() === name.toLowerCase();
  const plan = choices.includes(name) ? name : alike("default") ? "" : choices.find(alike);
  const offer =
    choices.length > 0
      ? `Choose from: ${[...choices.map(shortName), "default"].join(", ")}.`
      : "This agent offers no choice of models.";
  if (name === "")
    recorder.reply(messageId, `This session uses ${shortName(state.settings?.plan || policy.agent.plan)}. ${offer}`);
  else if (plan === undefined) {
    const message = `${JSON.stringify(name.slice(0, 100))} is not a plan or model that you can choose. ${offer}`;
    recorder.refuse(messageId, "bad_command", message);
  } else {
    recorder.record("settingsChanged", { queueMode: QueueMode.UNSPECIFIED, ...state.settings, plan });
    recorder.reply(messageId, `From the next turn, this session uses ${shortName(plan || policy.agent.plan)}.`);
  }
}

function chooseQueueMode(recorder: Recorder, messageId: string, name: string): boolean {
  if (name !== "") {
    const queueMode = name.toLowerCase() === "default" ? QueueMode.UNSPECIFIED : parseQueueMode(name);
    if (queueMode === undefined) return false;
    recorder.record("settingsChanged", { plan: "", ...recorder.state.settings, queueMode });
  }
  recorder.reply(messageId, `The queue mode is ${queueModeName(queueModeOf(recorder))}.`);
  return true;
}
