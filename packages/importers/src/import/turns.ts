import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { isCompaction } from "../tree/nodes.ts";
import { isStandIn } from "./repair.ts";

/**
 * Numbers the turns, unless the file gave every number. User input starts a turn once the one before it is over:
 * answered, or cut off in a tool call. Input that follows other input or a real result is steering.
 */
export function numberTurns(nodes: readonly Node[]): readonly Node[] {
  if (nodes.every((node) => isCompaction(node) || node.turn > 0)) return nodes;
  // The nearest node at or above each one that is not a compaction.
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
