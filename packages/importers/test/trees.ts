import { Role } from "@turnpike/contracts/message";
import { Node } from "@turnpike/contracts/node";

export const text = (value) => ({ kind: { $case: "text", value } });
export const user = (value) => ({ message: { role: Role.USER, parts: [text(value)] } });
export const answer = (value) => ({ message: { role: Role.ASSISTANT, parts: [text(value)] } });
export const summary = (value, firstKeptId = "") => ({
  message: { role: Role.SYSTEM, parts: [text(value)] },
  firstKeptId,
  turn: 0,
});
export const calls = (...ids) => ({
  message: {
    role: Role.ASSISTANT,
    parts: ids.map((id) => ({ kind: { $case: "toolCall", value: { id, name: "clock", arguments: "{}" } } })),
  },
});
export const result = (callId, output = "noon") => ({
  message: { role: Role.TOOL, parts: [{ kind: { $case: "toolResult", value: { callId, parts: [text(output)] } } }] },
});

/** Nodes n1, n2 and so on, each a child of the one before unless it says otherwise. The last is the leaf. */
export function chain(...fields) {
  const nodes = fields.map((own, index) =>
    Node.create({ id: `n${index + 1}`, parentId: index ? `n${index}` : "", turn: 1, ...own }),
  );
  return { nodes, leafId: `n${nodes.length}` };
}
