import { type Media, Message, Part, Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { textPart } from "@turnpike/contracts/parts";
import { faultOf } from "../tree/check.ts";
import { damage } from "./rows.ts";

/**
 * A node as its file gave it. One without a message stands for an entry that is no part of the conversation:
 * others may name it as their parent, their first kept node or the leaf, and the repair then takes it out.
 */
export interface ParsedNode {
  readonly place: string;
  readonly node: Node;
}

/** Refuses drafts that are no tree. Keeps their order, except that a parent comes before its children. */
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

/** Providers refuse an empty text part. */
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

/** Stands in the place of media whose bytes are not in the file. */
export function missingMedia(name: string, place: string, warnings: string[]): Part {
  warnings.push(`${place}: the attachment "${name}" is not in the file, so a note stands in its place.`);
  return textPart("[An attachment was not imported.]");
}

/** Nothing if a model would see nothing in it, as after a failed call: providers refuse such a message. */
export function messageOf(role: Role, parts: Part[]): Message | undefined {
  return parts.some(({ kind }) => kind?.$case !== "reasoning") ? Message.create({ role, parts }) : undefined;
}

export function resultMessage(callId: string, parts: Part[], isError: boolean): Message {
  return Message.create({
    role: Role.TOOL,
    parts: [{ kind: { $case: "toolResult", value: { callId, parts, isError } } }],
  });
}

/** A summary is kept even when it is empty, because it still says where the context starts. */
export function summaryMessage(summary: string): Message {
  return Message.create({ role: Role.SYSTEM, parts: [textPart(summary)] });
}

/** History has no role for remarks from the system, so they are labelled and given as user input. */
export function noteMessage(label: string, parts: Part[]): Message {
  return Message.create({ role: Role.USER, parts: [textPart(`[${label}]`), ...parts] });
}
