import { Node } from "@turnpike/contracts/node";
import { z } from "zod";
import { noteMessage, type ParsedNode, parentsFirst, summaryMessage, textParts } from "../import/parsed-node.ts";
import { at, isoTime, type JsonRow } from "../import/rows.ts";
import { contentOf, type Tree } from "../tree/nodes.ts";
import { contentSchema, isMirror, messageFields, messageSchema } from "./message.ts";

const headerSchema = z.object({
  type: z.literal("session", "expected the header of an OpenClaw transcript"),
  version: z.literal([3, 4], "only versions 3 and 4 can be imported"),
  id: z.string().min(1),
});
const entrySchema = z.object({
  type: z.string(),
  id: z.string().min(1),
  parentId: z.string().nullable(),
  timestamp: isoTime,
});
const withMessage = z.object({ message: messageSchema });
const withContent = z.object({ content: contentSchema });
const withSummary = z.object({ summary: z.string(), firstKeptEntryId: z.string().nullish() });
const withTarget = z.object({ targetId: z.string().nullable() });

/** Entry types that only hold settings, and are skipped. Model changes add nothing, as every answer names its model. */
const SETTINGS = new Set(["custom", "label", "model_change", "session_info", "thinking_level_change"]);

const indexEntrySchema = z.object({
  sessionId: z.string().optional(),
  providerOverride: z.string().nullish(),
  modelOverride: z.string().nullish(),
});

/** Reads what OpenClaw records about a session key, in `sessions.json` or in its database. */
export function readIndexEntry(value: unknown): { sessionId?: string; chosenModel: string } {
  const { sessionId, providerOverride, modelOverride } = indexEntrySchema.safeParse(value).data ?? {};
  return { sessionId, chosenModel: [providerOverride, modelOverride].filter(Boolean).join("/") };
}

/** Reads one OpenClaw transcript, which is a header followed by entries. */
export function readTranscript(first: JsonRow, rows: readonly JsonRow[], warnings: string[]): Tree & { id: string } {
  const header = at(first.place, () => headerSchema.parse(first.value));
  const ids = new Set<string>();
  const answers = new Set<string>();
  let leafId = "";

  function fieldsOf(type: string, { place, value }: JsonRow): Partial<Node> {
    switch (type) {
      case "message": {
        const { message } = withMessage.parse(value);
        const text = message.role === "assistant" ? contentOf(message.content).trim() : "";
        if (!isMirror(message)) answers.add(text);
        else if (!answers.has(text)) warnings.push(`${place}: a delivery notice that no model wrote was left out.`);
        return messageFields(message, header.version);
      }
      case "compaction": {
        const { summary, firstKeptEntryId } = withSummary.parse(value);
        if (firstKeptEntryId && !ids.has(firstKeptEntryId)) {
          warnings.push(`${place}: the first kept entry is unknown, so the context starts at this summary.`);
        }
        return { message: summaryMessage(summary), firstKeptId: firstKeptEntryId ?? "" };
      }
      case "branch_summary":
        return { message: noteMessage("Summary of an abandoned branch", textParts(withSummary.parse(value).summary)) };
      case "custom_message":
        return { message: noteMessage("System note", withContent.parse(value).content) };
      case "reset":
        return { parentId: "" };
      case "leaf":
        return { parentId: withTarget.parse(value).targetId ?? "" };
      default:
        if (!SETTINGS.has(type)) warnings.push(`${place}: an entry of the unknown type "${type}" was left out.`);
        return {};
    }
  }

  const parsedNodes = rows.map((row): ParsedNode => {
    const { place, value } = row;
    return at(place, () => {
      const { type, id, parentId, timestamp } = entrySchema.parse(value);
      ids.add(id);
      leafId = id;
      const node = Node.create({ id, parentId: parentId ?? "", timeMs: timestamp });
      return { place, node: { ...node, ...fieldsOf(type, row) } };
    });
  });
  return { id: header.id, nodes: parentsFirst(parsedNodes), leafId };
}
