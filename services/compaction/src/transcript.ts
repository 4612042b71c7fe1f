import { type Part, Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { shorten } from "@turnpike/session";

/** A summary needs the gist of what a tool was asked and what it said, not every line. */
const TOOL_TEXT_LIMIT = 8000;

/** A node as a summariser reads it. Plain text suits every model, whatever tools and media the node holds. */
export function transcribe({ message, sender }: Node): string {
  const speaker = { [Role.USER]: "User", [Role.ASSISTANT]: "Assistant" }[message?.role as number] ?? "Tool";
  return `${speaker}${sender?.name ? ` (${sender.name})` : ""}: ${describe(message?.parts ?? [])}`;
}

function describe(parts: readonly Part[]): string {
  return parts.flatMap(describePart).join("\n");
}

function describePart({ kind }: Part): string[] {
  switch (kind?.$case) {
    case "text":
    case "refusal":
      return [kind.value];
    case "media":
      return [`[attached: ${kind.value.fileName || kind.value.mimeType || "a file"}]`];
    case "toolCall":
      return [`[called ${kind.value.name} with ${shorten(kind.value.arguments, TOOL_TEXT_LIMIT)}]`];
    case "toolResult":
      return [`${kind.value.isError ? "[failed] " : ""}${shorten(describe(kind.value.parts), TOOL_TEXT_LIMIT)}`];
    default:
      return [];
  }
}
