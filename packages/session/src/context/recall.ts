import type { Message, Part, ToolCall } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { callsOf, resultsOf, textOf, textPart } from "@turnpike/contracts/parts";
import { recallBlockOf } from "@turnpike/contracts/recall";
import type { SessionState } from "@turnpike/contracts/state";
import type { Policy, PromptPolicy } from "../policy.ts";

/** The results of these tools name the id of each memory that the model has saved or found. */
const isSaveOrSearch = ({ name }: ToolCall) => name === "memory_save" || name === "memory_search";
const MEMORY_ID = /\b[\da-f]{10}\b/g;

/**
 * What a new user node records about recall: the memories that bear on its words. They are chosen only this once, so
 * every later request shows the node the same way, on any replica.
 */
export function recallFor({ memory }: Policy, parts: readonly Part[]): Pick<Node, "recall"> {
  if (!memory) return {};
  if ("error" in memory) return { recall: { memories: [], error: memory.error } };
  const memories = memory.relevantTo(textOf(parts)).map(({ id, timeMs }) => ({ id, savedMs: timeMs }));
  return memories.length > 0 ? { recall: { memories, error: "" } } : {};
}

/** How many of the memories that a request's nodes name still exist. The number falls when one is forgotten. */
export function countRecalled({ context, hidden }: SessionState, { memory }: PromptPolicy): number {
  if (!memory || "error" in memory) return 0;
  const named = context.slice(hidden).flatMap(({ recall }) => recall?.memories ?? []);
  return new Set(named.filter(({ id, savedMs }) => memory.get(id)?.timeMs === savedMs).map(({ id }) => id)).size;
}

/**
 * Starts each message of `history` with the memories of its node that still exist, and that no earlier message shows.
 * A message depends only on those before it, so a request keeps the prefix of the last one.
 */
export function addRecalled(nodes: readonly Node[], history: Message[], { memory }: PromptPolicy): void {
  if (!memory || "error" in memory) return;
  const shown = new Set<string>();
  let memoryCalls = new Set<string>();
  for (const [index, message] of history.entries()) {
    const calls = callsOf(message.parts);
    if (calls.length > 0) memoryCalls = new Set(calls.filter(isSaveOrSearch).map(({ id }) => id));
    for (const { callId, parts } of resultsOf(message.parts)) {
      if (memoryCalls.has(callId)) for (const [id] of textOf(parts).matchAll(MEMORY_ID)) shown.add(id);
    }
    const memories = (nodes[index]?.recall?.memories ?? []).flatMap(({ id, savedMs }) => {
      const found = memory.get(id);
      return found?.timeMs === savedMs && !shown.has(id) ? found : [];
    });
    if (memories.length === 0) continue;
    for (const { id } of memories) shown.add(id);
    history[index] = { ...message, parts: [textPart(recallBlockOf(memories)), ...message.parts] };
  }
}
