import { type Message, Role } from "@turnpike/contracts/message";
import { ANY_OBJECT, textOf, textPart } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import type { PromptPolicy } from "../policy.ts";

/**
 * The agent's prompt, then the turn's instructions and schema, then the summary. When a turn adds anything, the prompt
 * is a part of its own, so that a provider can cache it for all of the agent's callers.
 */
export function systemMessage({ turn, summary }: SessionState, { agent }: PromptPolicy): Message | undefined {
  const ofTurn = paragraphs(turn?.options?.instructions, schemaInstructions(turn?.options?.schema));
  const ofSummary = summary && `Summary of the conversation so far:\n${textOf(summary.message?.parts)}`;
  const texts = ofTurn ? [agent.prompt, paragraphs(ofTurn, ofSummary)] : [paragraphs(agent.prompt, ofSummary)];
  const parts = texts.filter(Boolean).map(textPart);
  return parts.length > 0 ? { role: Role.SYSTEM, parts } : undefined;
}

/** Some servers ignore the schema in a request's own field, and OpenAI's JSON mode needs the word JSON in the prompt. */
function schemaInstructions(schema: string | undefined): string | undefined {
  if (!schema) return undefined;
  if (schema === ANY_OBJECT) return "Give your final answer as one JSON object, with no other text.";
  return `Give your final answer as JSON that matches this JSON Schema, with no other text:\n${schema}`;
}

function paragraphs(...texts: (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}
