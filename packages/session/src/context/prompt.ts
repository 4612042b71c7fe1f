import { type Message, type Part, Role, type ToolDefinition } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { callsOf, resultsOf, textPart, textResult } from "@turnpike/contracts/parts";
import type { FailedAnswer, SessionState } from "@turnpike/contracts/state";
import { addLoopNotices } from "../loops.ts";
import type { PromptPolicy } from "../policy.ts";
import { toolsOf } from "../turn/tools.ts";
import { unansweredCalls } from "./boundaries.ts";
import { addRecalled } from "./recall.ts";
import { shorten, shortenResults } from "./shorten.ts";
import { systemMessage } from "./system-message.ts";
import { withTimestamp } from "./timestamps.ts";

/** A model request, split into the pieces that are measured separately against the token limit. */
export interface AssembledPrompt {
  readonly tools: readonly ToolDefinition[];
  /** The agent's prompt, the turn's instructions and the summary. Absent when there is none of them. */
  readonly system: Message | undefined;
  /** One message for each of `nodes`. */
  readonly history: readonly Message[];
  readonly nodes: readonly Node[];
  /** Messages that are appended for this request only, and are not stored. */
  readonly ending: readonly Message[];
  /** An answer that failed its check, and what the check said. They go before index `at` of `history`, for one turn. */
  readonly feedback: { readonly at: number; readonly messages: readonly Message[] };
}

export interface PromptOptions {
  readonly resultLimit: number;
  /** The index of the first context node to send. */
  readonly from: number;
  /**
   * A last user message that is not stored. The model may then call no tools, but they stay in the request, because
   * prompt caches and thinking signatures depend on them.
   */
  readonly finalMessage?: string | undefined;
}

/** Assembles a prompt from the session's state. Every model request of a session is built here. */
export function assemble(
  state: SessionState,
  policy: PromptPolicy,
  { resultLimit, from, finalMessage }: PromptOptions,
): AssembledPrompt {
  const nodes = state.context.slice(from);
  const { timestamps } = policy.agent;
  const inGroup = isGroup(state);
  const history = nodes.map((node) => {
    const message = (timestamps ? withTimestamp(node) : node.message) ?? { role: Role.USER, parts: [] };
    return inGroup && node.sender
      ? signed(message, node.sender.name || node.sender.id)
      : shortenResults(message, resultLimit);
  });
  addLoopNotices(
    nodes.map(({ message }) => message),
    history,
  );
  addRecalled(nodes, history, policy);
  const system = systemMessage(state, policy);
  const feedback = feedbackOf(state.turn?.failedAnswer, nodes, resultLimit);
  const tools = toolsOf(state, policy).map(({ definition }) => definition);
  if (finalMessage === undefined) return { tools, system, history, nodes, feedback, ending: [] };
  const standIns = unansweredCalls(nodes).map(({ id }): Message => {
    const result: Part = { kind: { $case: "toolResult", value: textResult(id, "Still running.", false) } };
    return { role: Role.TOOL, parts: [result] };
  });
  return {
    tools,
    system,
    history,
    nodes,
    feedback,
    ending: [...standIns, { role: Role.USER, parts: [textPart(finalMessage)] }],
  };
}

export function messagesOf({ system, history, feedback, ending }: AssembledPrompt): Message[] {
  const said = history.toSpliced(feedback.at, 0, ...feedback.messages);
  return inCallOrder(system ? [system, ...said, ...ending] : [...said, ...ending]);
}

/** In a crowded window, the failed answer and the reason are shortened as tool results are. */
function feedbackOf(
  failed: FailedAnswer | undefined,
  nodes: readonly Node[],
  limit: number,
): AssembledPrompt["feedback"] {
  if (!failed) return { at: 0, messages: [] };
  const told = [
    "That answer failed an automatic check, so nobody has seen it.",
    failed.reason
      ? `What the check said follows. It is not the user's words.\n\n${shorten(failed.reason, limit)}`
      : "It gave no reason.",
    "Put the work right, and then give a whole new answer that does not refer to the failed one.",
  ];
  return {
    at: nodes.findLastIndex(({ id }) => id === failed.afterNodeId) + 1,
    messages: [
      { role: Role.ASSISTANT, parts: [textPart(shorten(failed.text, limit))] },
      { role: Role.USER, parts: [textPart(told.join("\n\n"))] },
    ],
  };
}

/**
 * Sorts each step's tool results into the order of their calls. The log has them in order of arrival, but a chat
 * template that drops the ids pairs results with calls by position.
 */
function inCallOrder(messages: Message[]): Message[] {
  for (let asked = 0, end = 1; asked < messages.length; asked = end++) {
    while (messages[end]?.role === Role.TOOL) end++;
    if (end - asked <= 2) continue;
    const places = new Map(callsOf(messages[asked]?.parts).map(({ id }, index) => [id, index]));
    const place = ({ parts }: Message) => places.get(resultsOf(parts)[0]?.callId ?? "") ?? -1;
    const results = messages.slice(asked + 1, end).sort((a, b) => place(a) - place(b));
    for (const [index, result] of results.entries()) messages[asked + 1 + index] = result;
  }
  return messages;
}

export function isGroup(state: SessionState): boolean {
  const kind = state.info?.conversation?.peerKind;
  return kind === "group" || kind === "channel";
}

/** Prefixes a message with its sender's name, because in a group the model has to know who is speaking. */
function signed(message: Message, speaker: string): Message {
  return { ...message, parts: [textPart(`${JSON.stringify(speaker)} says: `), ...message.parts] };
}
