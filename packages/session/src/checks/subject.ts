import type { CheckSubject, EarlierMessage } from "@turnpike/contracts/check";
import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { callsOf, textOf } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import type { ToolJob } from "@turnpike/contracts/work";
import { turnStart } from "../context/boundaries.ts";
import { CHECK_CALL } from "./run.ts";

/** The most of the earlier turns that a check is shown. */
const MAX_HISTORY_CHARS = 20_000;

/** What the running check is shown: the answer, what its turn asked, and the newest of what was said before. */
export function subjectOf({ context, turn }: SessionState): CheckSubject {
  const start = turnStart(context, context.length - 1);
  const asked = context.slice(start).filter(({ message }) => message?.role === Role.USER);
  return {
    request: asked.map(({ message }) => textOf(message?.parts)).join("\n\n"),
    answer: textOf(turn?.check?.answer?.message?.parts),
    history: historyOf(context.slice(0, start)),
  };
}

/** The job for the running check, if tool-executor runs it. */
export function checkJob(state: SessionState): ToolJob | undefined {
  const { turn, info, task } = state;
  if (!turn?.check || turn.check.kind === "model") return undefined;
  const { epoch, deadlineMs, owner } = turn.check;
  const check = { owner, worker: task?.worker ?? "", subject: subjectOf(state) };
  const origin = { agent: info?.agent ?? "", conversation: undefined, sender: undefined };
  return { ...origin, epoch, call: CHECK_CALL, deadlineMs, check, ...(turn.agentRef && { agentRef: turn.agentRef }) };
}

/** The users' messages and the final answers, without the steps between them. */
function historyOf(nodes: readonly Node[]): EarlierMessage[] {
  const history: EarlierMessage[] = [];
  let chars = 0;
  for (const { message } of nodes.toReversed()) {
    if (!message || message.role === Role.TOOL || callsOf(message.parts).length > 0) continue;
    const text = textOf(message.parts);
    chars += text.length;
    if (chars > MAX_HISTORY_CHARS) break;
    history.push({ role: message.role === Role.USER ? "user" : "assistant", text });
  }
  return history.reverse();
}
