import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { callsOf, childrenOf, isCompaction, resultOf, type Tree } from "../tree/nodes.ts";

/** Moves each tool result up to its call, past any messages written between them, unless the path forks on the way. */
export function hoistResults({ nodes, leafId }: Tree): Tree {
  const children = childrenOf(nodes);
  const replacements = new Map<string, Node>();
  // Maps the old last node of each reordered run to its new last node, which takes over the old one's children.
  const newEnds = new Map<string, string>();

  for (const step of nodes) {
    const waiting = callsOf(step).map((call) => call.id);
    const run: Node[] = [];
    const results: Node[] = [];
    const others: Node[] = [];
    for (let node = step; waiting.length > 0 && node.id !== leafId; ) {
      const [next, sibling] = children.get(node.id) ?? [];
      if (!next || sibling || next.message?.role === Role.ASSISTANT || isCompaction(next)) break;
      const result = resultOf(next);
      const index = result ? waiting.indexOf(result.callId) : -1;
      if (index >= 0) waiting.splice(index, 1);
      (index >= 0 ? results : others).push(next);
      run.push(next);
      node = next;
    }
    if (others.length === 0) continue;

    let parentId = step.id;
    for (const [index, node] of [...results, ...others].entries()) {
      replacements.set(run[index]?.id ?? "", { ...node, parentId });
      parentId = node.id;
    }
    newEnds.set(run.at(-1)?.id ?? "", parentId);
  }

  const follow = (id: string) => newEnds.get(id) ?? id;
  return {
    nodes: nodes.map((node) => replacements.get(node.id) ?? { ...node, parentId: follow(node.parentId) }),
    leafId: follow(leafId),
  };
}
