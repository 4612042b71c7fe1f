import { type Message, type Part, Role } from "@turnpike/contracts/message";
import { Node } from "@turnpike/contracts/node";
import { z } from "zod";
import type { Tree } from "../tree/nodes.ts";
import {
  callPart,
  mediaPart,
  messageOf,
  missingMedia,
  noteMessage,
  type ParsedNode,
  parentsFirst,
  reasoningParts,
  resultMessage,
  summaryMessage,
  textParts,
} from "./parsed-node.ts";
import { at, type FileLine, isoTime, type JsonRow, toRows, tryRow } from "./rows.ts";

const text = z.string().nullish();

const messageSchema = z.object({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: text,
  model_name: text,
  created_at: isoTime,
  media: z.array(z.string()).nullish(),
  attachments: z.array(z.object({ ref: text, url: text, filename: text })).nullish(),
  reasoning_content: text,
  tool_calls: z.array(z.object({ id: text, function: z.object({ name: z.string(), arguments: text }) })).nullish(),
  tool_call_id: text,
});

const metaSchema = z.object({ key: text, summary: text, skip: z.int().min(0).default(0), created_at: isoTime });
const olderSchema = z.object({ key: text, summary: text, messages: z.array(z.unknown()).nullable(), created: isoTime });

const MESSAGE_START = '{"role":"';

/** Reads a PicoClaw session from `<key>.jsonl`, with its `<key>.meta.json` if there is one. */
export function readPicoClaw(lines: readonly FileLine[], meta: JsonRow | undefined, warnings: string[]) {
  const { key, ...rest } = at(meta?.place ?? "", () => metaSchema.parse(meta?.value ?? {}));
  const rows = toRows(lines, warnings, (line) => tryRow(line) ?? afterTear(line, warnings));
  return { name: key, ...toTree(rows, rest, warnings) };
}

/** Reads a PicoClaw session in the older `<key>.json` format. */
export function readOlderPicoClaw({ place, value }: JsonRow, warnings: string[]) {
  const { key, summary, messages, created } = at(place, () => olderSchema.parse(value));
  const rows = (messages ?? []).map((message, index) => ({ place: `${place}, message ${index + 1}`, value: message }));
  return { name: key, ...toTree(rows, { summary, skip: 0, created_at: created }, warnings) };
}

/** Recovers the complete message that PicoClaw appends to a half-written line when it restarts after a crash. */
function afterTear({ place, bytes }: FileLine, warnings: string[]): JsonRow | undefined {
  const start = bytes.lastIndexOf(MESSAGE_START);
  const row = start > 0 ? tryRow({ place, bytes: bytes.subarray(start) }) : undefined;
  if (row) warnings.push(`${place}: a torn message was skipped, and the one appended to it was kept.`);
  return row;
}

/**
 * Builds the tree of a PicoClaw session. The first `skip` messages are no longer in the context, but stay readable:
 * above the summary, or under a separate root if there is no summary.
 */
function toTree(rows: readonly JsonRow[], meta: Omit<z.infer<typeof metaSchema>, "key">, warnings: string[]): Tree {
  const parsedNodes: ParsedNode[] = [];
  function append(place: string, node: Partial<Node>): void {
    const previous = parsedNodes.at(-1)?.node;
    const timeMs = node.timeMs || previous?.timeMs || meta.created_at;
    parsedNodes.push({ place, node: Node.create({ parentId: previous?.id, ...node, timeMs }) });
  }
  function startContext(): void {
    const start = meta.summary ? { message: summaryMessage(meta.summary) } : { parentId: "" };
    append("The summary", { id: "summary", ...start });
  }

  for (const [index, { place, value }] of rows.entries()) {
    if (index === meta.skip) startContext();
    const written = at(place, () => messageSchema.parse(value));
    const message = toMessage(written, place, warnings);
    append(place, { id: `m${index + 1}`, timeMs: written.created_at, model: written.model_name ?? "", message });
  }
  if (meta.skip >= rows.length) startContext();
  return { nodes: parentsFirst(parsedNodes), leafId: parsedNodes.at(-1)?.node.id ?? "" };
}

function toMessage(written: z.infer<typeof messageSchema>, place: string, warnings: string[]): Message | undefined {
  const attached = (written.attachments ?? []).map(({ ref, url, filename }) => filename || ref || url || "");
  const parts = [
    ...textParts(written.content),
    ...[...(written.media ?? []), ...attached].map((name) => inlineMedia(name) ?? missingMedia(name, place, warnings)),
  ];
  switch (written.role) {
    case "system":
      return noteMessage("System note", parts);
    case "user":
      return messageOf(Role.USER, parts);
    case "tool":
      return resultMessage(written.tool_call_id ?? "", parts, false);
    case "assistant": {
      const calls = (written.tool_calls ?? []).map((call) =>
        callPart(call.id ?? "", call.function.name, call.function.arguments || "{}"),
      );
      return messageOf(Role.ASSISTANT, [...reasoningParts(written.reasoning_content), ...parts, ...calls]);
    }
  }
}

function inlineMedia(url: string): Part | undefined {
  const [head, mimeType] = /^data:([^;,]+);base64,/.exec(url) ?? [];
  if (!head) return undefined;
  return mediaPart({ mimeType, source: { $case: "data", value: Buffer.from(url.slice(head.length), "base64") } });
}
