import type { Part, ToolCall, ToolDefinition } from "@turnpike/contracts/message";
import { callsOf, parseArguments, textOf } from "@turnpike/contracts/parts";
import { isSameCall } from "@turnpike/contracts/same-call";

/** The two groups' answers to one step. */
export interface Answers {
  readonly regular: readonly Part[];
  readonly primary: readonly Part[];
}

/** The winner, if it is certain without a judge. */
export function obviousVerdict(
  step: Answers,
  tools: readonly ToolDefinition[],
): { winner: string; method: string } | undefined {
  if (areSame(step.regular, step.primary)) return { winner: "tie", method: "same_answer" };
  const [regularFails, primaryFails] = [hasInvalidCall(step.regular, tools), hasInvalidCall(step.primary, tools)];
  if (regularFails === primaryFails) return undefined;
  return { winner: regularFails ? "primary" : "regular", method: "invalid_call" };
}

function hasInvalidCall(answer: readonly Part[], tools: readonly ToolDefinition[]): boolean {
  const names = new Set(tools.map(({ name }) => name));
  return callsOf(answer).some((call) => !names.has(call.name) || (!call.custom && !parseArguments(call)));
}

function areSame(one: readonly Part[], other: readonly Part[]): boolean {
  const [calls, otherCalls] = [callsOf(one), callsOf(other)];
  return (
    textOf(one).trim() === textOf(other).trim() &&
    calls.length === otherCalls.length &&
    calls.every((call, index) => isSameCall(call, otherCalls[index] as ToolCall))
  );
}
