import { type Inbound, QueueMode, type Say } from "@turnpike/contracts/inbound";
import { idleTokenLimit, requestSummary } from "../context/summaries.ts";
import { loadOf } from "../context/token-limit.ts";
import type { Recorder } from "../recorder.ts";
import { answerByCommand } from "../turn/approvals.ts";
import { describeContext, describeStatus } from "./activity.ts";
import { checkOut } from "./checkout.ts";
import { parseQueueMode, QUEUE_MODE_NAMES, queueModeName, queueModeOf } from "./queue-mode.ts";
import { askSideQuestion } from "./side-question.ts";
import { stop } from "./stop.ts";

interface Command {
  readonly arguments: string;
  readonly does: string;
  /** Returns false when the argument is not one that the command takes. */
  run(recorder: Recorder, messageId: string, argument: string, message: Inbound): unknown;
}

const reporting = (does: string, report: (recorder: Recorder) => string): Command => ({
  arguments: "",
  does,
  run: (recorder, id) => recorder.reply(id, report(recorder)),
});

const COMMANDS: Readonly<Record<string, Command>> = {
  new: {
    arguments: "",
    does: "start an empty context",
    run: (recorder, id, extra) => !extra && checkOut(recorder, id, { branch: undefined, run: false, parts: [] }),
  },
  stop: {
    arguments: "[gently]",
    does: "stop the running turn, at once or after a closing answer",
    run: (recorder, id, how) => stop(recorder, id, how.toLowerCase() === "gently"),
  },
  btw: {
    arguments: "QUESTION",
    does: "ask something on the side, leaving the context as it is",
    run: (recorder, _id, question, message) => question !== "" && askSideQuestion(recorder, message, question),
  },
  approve: {
    arguments: "NUMBER",
    does: "let a call that waits for approval run",
    run: (recorder, _id, argument, message) => answerByCommand(recorder, message, true, argument),
  },
  deny: {
    arguments: "NUMBER [REASON]",
    does: "refuse a call that waits for approval",
    run: (recorder, _id, argument, message) => answerByCommand(recorder, message, false, argument),
  },
  compact: { arguments: "[FOCUS]", does: "summarise the earlier turns now", run: compact },
  context: reporting("show how full the context is", describeContext),
  model: { arguments: "[NAME|default]", does: "show or choose this session's plan or model", run: chooseModel },
  queue: {
    arguments: `[${QUEUE_MODE_NAMES.join("|")}|default]`,
    does: "show or choose what a message does during a turn",
    run: chooseQueueMode,
  },
  status: reporting("show what the session is doing", describeStatus),
  help: reporting("list the commands", () => Object.keys(COMMANDS).map(usage).join("\n")),
};

function usage(name: string): string {
  return `${`/${name} ${COMMANDS[name]?.arguments}`.trim()} - ${COMMANDS[name]?.does}`;
}

/**
 * Returns the handler for a slash command. Any other text, including an unknown command, returns undefined and goes to
 * the model. Telegram appends "@bot" to a command in a group.
 */
export function parseCommand({ parts, literal }: Say): ((recorder: Recorder, message: Inbound) => void) | undefined {
  const kind = parts.length === 1 && !literal ? parts[0]?.kind : undefined;
  const match = kind?.$case === "text" ? /^\s{0,8}\/([a-z]{1,16})(?:@\w{1,64})?(?:\s|$)/i.exec(kind.value) : null;
  const name = match?.[1]?.toLowerCase() ?? "";
  if (!match || !Object.hasOwn(COMMANDS, name)) return undefined;
  return (recorder, message) => {
    if (COMMANDS[name]?.run(recorder, message.id, match.input.slice(match[0].length).trim(), message) !== false) return;
    recorder.refuse(message.id, "bad_command", `Usage: ${usage(name)}`);
  };
}

function compact(recorder: Recorder, messageId: string, focus: string): void {
  const { state, policy } = recorder;
  const tokenLimit = idleTokenLimit(state, policy);
  if (state.summarising) recorder.reply(messageId, "A summary is already being written.");
  else if (!tokenLimit || !requestSummary(recorder, loadOf(state, policy, tokenLimit), tokenLimit, messageId, focus)) {
    const { preserveRecent } = policy.agent.compaction;
    recorder.reply(messageId, `Nothing to summarise: the newest ${preserveRecent} messages are always kept.`);
  }
}

function chooseModel(recorder: Recorder, messageId: string, name: string): void {
  const { state, policy } = recorder;
  const choices = policy.modelChoices();
  const alike = (choice: string) => choice.toLowerCase() === name.toLowerCase();
  const plan = choices.includes(name) ? name : alike("default") ? "" : choices.find(alike);
  const offer = `Choose from: ${[...choices, "default"].join(", ")}.`;
  if (name === "")
    recorder.reply(messageId, `This session uses ${state.settings?.plan || policy.agent.plan}. ${offer}`);
  else if (plan === undefined) {
    const message = `There is no plan or model ${JSON.stringify(name.slice(0, 100))}. ${offer}`;
    recorder.refuse(messageId, "bad_command", message);
  } else {
    recorder.record("settingsChanged", { queueMode: QueueMode.UNSPECIFIED, ...state.settings, plan });
    recorder.reply(messageId, `From the next turn, this session uses ${plan || policy.agent.plan}.`);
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
