import { Node } from "@turnpike/contracts/node";
import { contentOf, idMaker, isCompaction, keptBy, partsOf, ROLES, type Tree } from "./nodes.ts";

type Json = Record<string, unknown>;

/**
 * Yields a session as JSON Lines, without the line ends. A compaction is written as a new root followed by copies of
 * the nodes that it keeps, so that the path from any line to its root is that line's context.
 */
export function* exportLines({ nodes, leafId }: Tree): Iterable<string> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const newId = idMaker(byId.keys());
  // Maps each compaction to the last of its copies, which becomes the parent of the compaction's children.
  const lastCopy = new Map<string, string>();
  const last = nodes.at(-1);

  for (const node of nodes) {
    const lines: Json[] = [];
    if (isCompaction(node)) {
      lines.push({ ...toLine(node, node.id, ""), summarises: node.parentId || undefined });
      let parentId = node.id;
      for (const kept of keptBy(node, byId)) {
        const id = newId(`${kept.id}@${node.id}`);
        lines.push({ ...toLine(kept, id, parentId), copyOf: kept.id });
        parentId = id;
      }
      lastCopy.set(node.id, parentId);
    } else {
      lines.push(toLine(node, node.id, lastCopy.get(node.parentId) ?? node.parentId));
    }
    if (node.id === leafId && node !== last) lines.push({ ...lines.pop(), active: true });
    if (leafId === "" && node === last) lines.push({ ...lines.pop(), active: false });
    for (const line of lines) yield JSON.stringify(line);
  }
}

/** Converts a node to a line. Fields not named here keep their protobuf JSON form, so new fields are exported too. */
function toLine(node: Node, id: string, parentId: string): Json {
  const { id: _id, parentId: _parent, firstKeptId: _kept, timeMs: _time, message, ...rest } = Node.toJSON(node) as Json;
  const { role: _role, parts = [], ...messageRest } = message as { role?: string; parts?: Json[] };
  const isPlainText = parts.length === 1 && Object.keys(parts[0] ?? {}).join() === "text";
  return {
    id,
    parentId: parentId || null,
    role: Object.entries(ROLES).find(([, role]) => role === node.message?.role)?.[0],
    type: isCompaction(node) ? "compaction" : undefined,
    content: contentOf(partsOf(node)),
    timestamp: Math.round(node.timeMs) / 1000,
    parts: isPlainText ? undefined : parts,
    message: Object.keys(messageRest).length > 0 ? messageRest : undefined,
    ...rest,
  };
}
