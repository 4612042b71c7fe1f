import { isDeepStrictEqual } from "node:util";
import { type Message, type Part, Role, type ToolCall, type ToolResult } from "@turnpike/contracts/message";
import { callsOf, parseArguments, resultsOf, textOf, textPart } from "@turnpike/contracts/parts";
import { z } from "zod";

/**
 * How a hook is shown something, and what its "modify" changes. It changes text and arguments, never the structure,
 * so no hook can part a call from its result or turn it into a call of another tool.
 */
export interface Subject<Value> {
  show(value: Value): object;
  /** Throws if the answer does not fit. */
  modify(value: Value, answer: unknown): Value;
}

const ROLES: Partial<Record<Role, string>> = {
  [Role.SYSTEM]: "system",
  [Role.USER]: "user",
  [Role.ASSISTANT]: "assistant",
  [Role.TOOL]: "tool",
};

/** Stands in for an empty text, which providers refuse. */
const REMOVED = "(removed)";

const newText = z.object({ text: z.string() });
const newArguments = z.object({ arguments: z.record(z.string(), z.unknown()) });
const newMessage = newText.extend({
  reasoning: z.string().optional(),
  // Arguments that are no JSON object are shown as text, and come back as text.
  calls: z.array(z.object({ arguments: newArguments.shape.arguments.or(z.string()) })).optional(),
});
const newMessages = z.object({ messages: z.array(newMessage) });

type MessageChange = z.output<typeof newMessage>;

export const request: Subject<readonly Message[]> = {
  show: (messages) => ({ messages: messages.map(showMessage) }),
  modify(messages, answer) {
    const changes = newMessages.parse(answer).messages;
    checkCount(changes, messages, "messages");
    return messages.map((message, index) => rewrite(message, changes[index] as MessageChange));
  },
};

export const reply: Subject<Message> = {
  show: (message) => ({ message: showMessage(message) }),
  modify: (message, answer) => rewrite(message, newMessage.parse(answer)),
};

export const call: Subject<ToolCall> = {
  show: (call) => ({ call: showCall(call) }),
  modify: (call, answer) => ({ ...call, arguments: JSON.stringify(newArguments.parse(answer).arguments) }),
};

export const resultOf = (call: ToolCall): Subject<ToolResult> => ({
  show: ({ parts, isError }) => ({ call: showCall(call), result: { text: textOf(parts), isError } }),
  modify: (result, answer) => ({ ...result, parts: withText(result.parts, newText.parse(answer).text) }),
});

function showCall(call: ToolCall): object {
  return { id: call.id, name: call.name, arguments: parseArguments(call) ?? call.arguments };
}

function showMessage({ role, parts }: Message): object {
  const reasoning = reasoningOf(parts) || undefined;
  return { role: ROLES[role] ?? "other", text: shownText(parts), reasoning, calls: callsOf(parts).map(showCall) };
}

function shownText(parts: readonly Part[]): string {
  return textOf(resultsOf(parts)[0]?.parts ?? parts);
}

function reasoningOf(parts: readonly Part[]): string {
  return parts.map(({ kind }) => (kind?.$case === "reasoning" ? kind.value.text : "")).join("");
}

function checkCount(returned: readonly unknown[], shown: readonly unknown[], what: string): void {
  if (returned.length !== shown.length) throw new Error(`it returned ${returned.length} of ${shown.length} ${what}`);
}

/** Returns the same object if the hook has changed nothing. */
function rewrite(message: Message, { text, reasoning, calls }: MessageChange): Message {
  const [result] = resultsOf(message.parts);
  if (result) {
    const value = { ...result, parts: withText(result.parts, text) };
    return value.parts === result.parts ? message : { ...message, parts: [{ kind: { $case: "toolResult", value } }] };
  }
  const parts = withText(calls ? withArguments(message.parts, calls) : message.parts, text);
  const isChanged = parts !== message.parts;
  // Reasoning tends to repeat the message, so it goes when that changes, unless the hook has returned it as it was.
  // It cannot be edited, because providers take it back only with their signature.
  if (reasoning === undefined ? !isChanged : reasoning === reasoningOf(parts)) {
    return isChanged ? { ...message, parts } : message;
  }
  const kept = parts.filter(({ kind }) => kind?.$case !== "reasoning");
  return { ...message, parts: kept.length > 0 ? kept : [textPart(REMOVED)] };
}

function withArguments(parts: Part[], changes: NonNullable<MessageChange["calls"]>): Part[] {
  checkCount(changes, callsOf(parts), "calls");
  let next = 0;
  const changed = parts.map((part): Part => {
    if (part.kind?.$case !== "toolCall") return part;
    const { value: call } = part.kind;
    const given = changes[next++]?.arguments;
    if (isDeepStrictEqual(given, parseArguments(call) ?? call.arguments)) return part;
    const value = { ...call, arguments: typeof given === "string" ? given : JSON.stringify(given) };
    return { ...part, kind: { $case: "toolCall", value } };
  });
  return changed.every((part, index) => part === parts[index]) ? parts : changed;
}

/** The text goes after any reasoning, where providers expect it. */
function withText(parts: Part[], text: string): Part[] {
  if (text === textOf(parts)) return parts;
  const others = parts.filter(({ kind }) => kind?.$case !== "text" && kind?.$case !== "refusal");
  const at = others.findIndex(({ kind }) => kind?.$case !== "reasoning");
  return others.toSpliced(at < 0 ? others.length : at, 0, textPart(text.trim() ? text : REMOVED));
}
