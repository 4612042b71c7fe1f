import { type Media, Message, Part, Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { textPart } from "@turnpike/contracts/parts";
import { faultOf } from "../tree/check.ts";
import { damage } from "./rows.ts";

/**
 * A node as it was read from its file. A node without a message is a placeholder for an entry that is not part of the
 * conversation. Other entries may refer to it as their parent, their first kept node or the leaf. `repair` later
 * removes it.
 */
export interface ParsedNode {
  readonly place: string;
  readonly node: Node;
}

/**
 * Orders nodes so that each parent comes before its children, and otherwise as given. Throws unless they are a tree.
 */
export function parentsFirst(parsedNodes: readonly ParsedNode[]): Node[] {
  const byId = new Map<string, ParsedNode>();
  for (const parsed of parsedNodes) {
    const { place, node } = parsed;
    if (byId.has(node.id)) throw damage(place, `the id "${node.id}" is used twice`);
    const fault = node.message && faultOf(node);
    if (fault) throw damage(place, fault);
    byId.set(node.id, parsed);
  }

  const placed = new Set<Node>();
  for (const parsed of parsedNodes) {
    const waiting = new Set<Node>();
    for (
      let next: ParsedNode | undefined = parsed;
      next && !placed.has(next.node);
      next = byId.get(next.node.parentId)
    ) {
      const { place, node } = next;
      if (waiting.has(node)) throw damage(place, `"${node.id}" is its own ancestor: its parents form a cycle`);
      if (node.parentId && !byId.has(node.parentId)) throw damage(place, `the parent "${node.parentId}" is unknown`);
      waiting.add(node);
    }
    for (const node of [...waiting].reverse()) placed.add(node);
  }
  return [...placed];
}

/** Returns a text part, or no part for blank text, because providers reject an empty text part. */
export function textParts(text: string | null | undefined): Part[] {
  return text?.trim() ? [textPart(text)] : [];
}

export function mediaPart(value: Partial<Media>): Part {
  return Part.create({ kind: { $case: "media", value } });
}

export function reasoningParts(text: string | null | undefined): Part[] {
  return text ? [Part.create({ kind: { $case: "reasoning", value: { text } } })] : [];
}

export function callPart(id: string, name: string, written: string): Part {
  return Part.create({ kind: { $case: "toolCall", value: { id, name, arguments: written } } });
}

/** Adds a warning and returns a placeholder for an attachment whose bytes are not in the file. */
export function missingMedia(name: string, place: string, warnings: string[]): Part {
  warnings.push(`${place}: the attachment "${name}" is not in the file, so a note stands in its place.`);
  return textPart("[An attachment was not imported.]");
}

/**
 * Builds a message. Returns undefined if it has no parts or only reasoning, as after a failed call, because providers
 * reject such a message.
 */
export function messageOf(role: Role, parts: Part[]): Message | undefined {
  return parts.some(({ kind }) => kind?.$case !== "reasoning") ? Message.create({ role, parts }) : undefined;
}

export function resultMessage(callId: string, parts: Part[], isError: boolean): Message {
  return Message.create({
    role: Role.TOOL,
    parts: [{ kind: { $case: "toolResult", value: { callId, parts, isError } } }],
  });
}

/** Builds a summary message. Even an empty summary is kept, because it still marks where the context starts. */
export function summaryMessage(summary: string): Message {
  return Message.create({ role: Role.SYSTEM, parts: [textPart(summary)] });
}

/** Builds a labelled user message from a system note, because a session's history has no role for such notes. */
export function noteMessage(label: string, parts: Part[]): Message {
  return Message.create({ role: Role.USER, parts: [textPart(`[${label}]`), ...parts] });
}
