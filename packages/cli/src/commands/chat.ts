import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { createClient } from "@turnpike/client";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { describeError } from "@turnpike/contracts/error";
import { QUEUE_MODES, type QueueModeName } from "@turnpike/contracts/queue-modes";
import { SessionServiceDefinition, type Update } from "@turnpike/contracts/session_service";
import { type Command, Option } from "commander";
import { printAnswer } from "../answer.ts";
import { api, connection } from "../connection.ts";
import { type LabelOptions, tags, userName } from "../options.ts";
import { type JsonOption, note, withJson } from "../output.ts";

interface Options extends JsonOption, LabelOptions {
  readonly agent?: string;
  readonly draft?: boolean;
  readonly session?: string;
  readonly sessionId?: string;
  readonly mode?: QueueModeName;
}

type Say = (text: string) => Promise<void>;

export function define(command: Command): Command {
  return withJson(command)
    .argument("[text...]", "the message")
    .option("--agent <id>", "the agent (default: the one that the bindings choose)")
    .option("--draft", "talk to the agent's draft, in a session apart from its others")
    .option("--session <name>", "the conversation to continue or start (default: a new one)")
    .option("--user <name>", "the end user that the session belongs to", userName)
    .option("--tag <name=value>", "a tag for the session; may be repeated", tags)
    .addOption(
      new Option("--session-id <id>", "an existing session, by its id").conflicts(["agent", "draft", "session"]),
    )
    .addOption(new Option("--mode <mode>", "what a message does during a turn").choices([...QUEUE_MODES.keys()]))
    .action(async (words: string[], options: Options) => {
      const sessions = createClient(SessionServiceDefinition, {
        ...connection(),
        onBudgetWarning: withoutRepeats(note),
      });
      const { agent, draft, user, tag, sessionId, session = `chat-${randomUUID().slice(0, 8)}` } = options;
      const mode = options.mode && QUEUE_MODES.get(options.mode);
      const send = (text: string) =>
        sessions.chat({ agent, draft, session, sessionId, mode, text, user, tags: tag, commands: true });
      const say: Say = (text) => printAnswer(send(text), options);
      const sayInPerson: Say = (text) => printAnswer(withKeyAuthority(text, send(text)), options);
      if (words.length > 0) await say(words.join(" "));
      else if (process.stdin.isTTY) await converse(sayInPerson, sessionId ?? session);
      else for await (const line of createInterface({ input: process.stdin })) if (line.trim()) await say(line);
    });
}

function withoutRepeats(show: (line: string) => void): (line: string) => void {
  let last = "";
  return (line) => {
    if (line !== last) show(line);
    last = line;
  };
}

/**
 * Turns a refused `/approve` or `/deny` into an answer through the approval API. The service never gives a chat message
 * the authority of the API key that sent it, because a program may be passing on somebody else's text. At a terminal,
 * the key's holder is the one typing, so the key's authority does apply.
 */
async function* withKeyAuthority(text: string, updates: AsyncIterable<Update>): AsyncIterable<Update> {
  const [, verb, number, comment] = /^\s*\/(approve|deny)\s+#?(\d+)\s*(.*)$/i.exec(text) ?? [];
  for await (const update of updates) {
    const { kind } = update;
    if (verb && kind?.$case === "outcome" && kind.value.failure?.code === "not_entitled") {
      const answer = { id: `${kind.value.sessionId}.${number}`, approved: verb.toLowerCase() === "approve", comment };
      yield { ...update, kind: { ...kind, value: await api(ApprovalServiceDefinition).answer(answer) } };
    } else yield update;
  }
}

/** Runs an interactive chat. Each line is sent as soon as it is typed, so that /stop and /btw work during a turn. */
async function converse(say: Say, session: string): Promise<void> {
  note(`Session ${session}. /help lists the commands, Ctrl-C stops a turn, and Ctrl-D leaves.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: "> " });
  const open = new Set<Promise<void>>();
  let left = false;
  const submit = (text: string) => {
    const answered: Promise<void> = say(text)
      .catch((error: unknown) => note(describeError(error)))
      .then(() => {
        open.delete(answered);
        if (open.size === 0 && !left) terminal.prompt();
      });
    open.add(answered);
  };
  terminal.on("SIGINT", () => (open.size > 0 ? submit("/stop") : terminal.close()));
  terminal.prompt();
  for await (const line of terminal) {
    if (line.trim()) submit(line);
    else if (open.size === 0) terminal.prompt();
  }
  left = true;
  await Promise.all(open);
}
