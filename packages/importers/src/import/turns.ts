import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { isCompaction } from "../tree/nodes.ts";
import { isStandIn } from "./repair.ts";

/**
 * Numbers the turns, unless the file already numbers them all. A user message starts a new turn if the previous turn is
 * over: answered, or cut off during a tool call. A user message that follows another one, or a real tool result, is
 * steering and stays in the current turn.
 */
export function numberTurns(nodes: readonly Node[]): readonly Node[] {
  if (nodes.every((node) => isCompaction(node) || node.turn > 0)) return nodes;
  // Maps each node's id to the nearest node that is not a compaction: the node itself or an ancestor.
  const latest = new Map<string, Node | undefined>();
  let turns = 0;
  return nodes.map((node) => {
    const previous = latest.get(node.parentId);
    if (isCompaction(node)) {
      latest.set(node.id, previous);
      return { ...node, turn: 0 };
    }
    const continues = previous && (node.message?.role !== Role.USER || !endsTurn(previous));
    const numbered = { ...node, turn: continues ? previous.turn : ++turns };
    latest.set(node.id, numbered);
    return numbered;
  });
}

function endsTurn(node: Node): boolean {
  return node.message?.role === Role.ASSISTANT || isStandIn(node);
}
