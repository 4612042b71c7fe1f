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

const newText = z.object({ text: z.string() });
const newTexts = z.object({ messages: z.array(newText) });
const newArguments = z.object({ arguments: z.record(z.string(), z.unknown()) });

export const request: Subject<readonly Message[]> = {
  show: (messages) => ({ messages: messages.map(showMessage) }),
  modify(messages, answer) {
    const texts = newTexts.parse(answer).messages;
    if (texts.length !== messages.length) throw new Error(`it returned ${texts.length} of ${messages.length} messages`);
    return messages.map((message, index) => rewrite(message, texts[index]?.text ?? ""));
  },
};

export const reply: Subject<Message> = {
  show: (message) => ({ message: showMessage(message) }),
  modify: (message, answer) => rewrite(message, newText.parse(answer).text),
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
  return { role: ROLES[role], text: shownText(parts), calls: callsOf(parts).map(showCall) };
}

function shownText(parts: readonly Part[]): string {
  return textOf(resultsOf(parts)[0]?.parts ?? parts);
}

function rewrite(message: Message, text: string): Message {
  if (text === shownText(message.parts)) return message;
  const [result] = resultsOf(message.parts);
  if (!result) return { ...message, parts: withText(message.parts, text) };
  const value = { ...result, parts: withText(result.parts, text) };
  return { ...message, parts: [{ kind: { $case: "toolResult", value } }] };
}

/** The text goes after any reasoning, where providers expect it. */
function withText(parts: Part[], text: string): Part[] {
  if (text === textOf(parts)) return parts;
  const others = parts.filter(({ kind }) => kind?.$case !== "text" && kind?.$case !== "refusal");
  const at = others.findIndex(({ kind }) => kind?.$case !== "reasoning");
  // Providers refuse an empty text.
  return others.toSpliced(at < 0 ? others.length : at, 0, textPart(text.trim() ? text : "(removed)"));
}
