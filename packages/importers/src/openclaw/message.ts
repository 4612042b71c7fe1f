import { Usage } from "@turnpike/contracts/attempt";
import { Sender } from "@turnpike/contracts/conversation";
import { type Part, Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { textPart } from "@turnpike/contracts/parts";
import { z } from "zod";
import {
  callPart,
  mediaPart,
  messageOf,
  noteMessage,
  reasoningParts,
  resultMessage,
  textParts,
} from "../import/parsed-node.ts";

const text = z.string().nullish();
const id = z.union([z.string(), z.number().transform(String)]).nullish();
const tokens = z.int32().min(0).catch(0);

const blockSchema = z.object({
  type: z.string(),
  text,
  thinking: text,
  data: text,
  mimeType: text,
  id: text,
  name: text,
  arguments: z.unknown().optional(),
});

export const contentSchema = z
  .preprocess(
    (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content),
    z.array(blockSchema).nullish(),
  )
  .transform((blocks) => (blocks ?? []).flatMap(toParts));

export const messageSchema = z.object({
  role: z.string(),
  content: contentSchema.optional().default([]),
  provider: text,
  model: text,
  usage: z.object({ input: tokens, output: tokens, cacheRead: tokens, cacheWrite: tokens }).nullish(),
  toolCallId: text,
  isError: z.boolean().nullish(),
  excludeFromContext: z.boolean().nullish(),
  command: text,
  output: text,
  summary: text,
  __openclaw: z.object({ senderId: id, senderName: text, transport: z.object({ messageId: id }).nullish() }).nullish(),
});
type Written = z.infer<typeof messageSchema>;

/** Whether the entry is OpenClaw's own record of what it sent to the chat, which no model wrote. */
export function isMirror(written: Written): boolean {
  return written.model === "delivery-mirror";
}

/** Returns the node fields for a `message` entry. They include no message if the model never saw the entry. */
export function messageFields(written: Written, version: number): Partial<Node> {
  const { role, content: parts } = written;
  if (written.excludeFromContext || isMirror(written)) return {};
  switch (role) {
    case "user":
      return version === 3 ? withoutInjectedBlocks(parts) : userFields(parts, written.__openclaw);
    case "assistant":
      return {
        message: messageOf(Role.ASSISTANT, parts),
        model: [written.provider, written.model].filter(Boolean).join("/"),
        usage: written.usage ? toUsage(written.usage) : undefined,
      };
    case "toolResult":
      return { message: resultMessage(written.toolCallId ?? "", parts, written.isError ?? false) };
    default: {
      const all = [...parts, ...[written.command, written.output, written.summary].flatMap(textParts)];
      return all.length > 0 ? { message: noteMessage("System note", all) } : {};
    }
  }
}

function toParts(block: z.infer<typeof blockSchema>): Part[] {
  if (block.type === "thinking") return reasoningParts(block.thinking);
  if (block.type === "toolCall") {
    const written = typeof block.arguments === "string" ? block.arguments : JSON.stringify(block.arguments ?? {});
    return [callPart(block.id ?? "", block.name || "unknown", written)];
  }
  if (block.data && block.mimeType) {
    const value = Buffer.from(block.data, "base64");
    return [mediaPart({ mimeType: block.mimeType, source: { $case: "data", value } })];
  }
  if (block.type === "text" || block.text) return textParts(block.text);
  return [textPart(`[Content of the type "${block.type}" was not imported.]`)];
}

/** Converts token usage. OpenClaw's `input` excludes cached tokens, whereas `inputTokens` includes them. */
function toUsage({ input, output, cacheRead, cacheWrite }: NonNullable<Written["usage"]>): Usage {
  return Usage.create({
    inputTokens: input + cacheRead + cacheWrite,
    outputTokens: output,
    cacheReadTokens: cacheRead,
    cacheWriteTokens: cacheWrite,
  });
}

function userFields(parts: Part[], origin: Written["__openclaw"]): Partial<Node> {
  return {
    message: messageOf(Role.USER, parts),
    messageId: origin?.transport?.messageId ?? "",
    sender: origin?.senderId ? Sender.create({ id: origin.senderId, name: origin.senderName ?? "" }) : undefined,
  };
}

const METADATA = /^(?:(?:Conversation info|Sender) \(untrusted metadata\):\n```json\n.*?\n```(?:\n\n|$)){1,2}/s;
const RECENT_MESSAGES = /^Conversation context \(untrusted, [^\n]*\):\n(?:#[^\n]*\n)+\n/;

/**
 * Extracts the user's own text and the sender from a version 3 prompt. Version 3 stores the prompt as it was sent:
 * blocks about the chat and the sender, followed by what the user wrote.
 */
function withoutInjectedBlocks(parts: Part[]): Partial<Node> {
  const [first, ...rest] = parts;
  const prompt = first?.kind?.$case === "text" ? first.kind.value : "";
  const metadata = METADATA.exec(prompt)?.[0];
  if (!metadata) return userFields(parts, undefined);

  const field = (name: string): string | undefined => {
    const quoted = new RegExp(`^  "${name}": (".*"),?$`, "m").exec(metadata)?.[1];
    return quoted && JSON.parse(quoted);
  };
  const own = prompt.slice(metadata.length).replace(RECENT_MESSAGES, "");
  return userFields([...textParts(own), ...rest], {
    senderId: field("sender_id") ?? field("id"),
    senderName: field("sender") ?? field("name"),
    transport: { messageId: field("message_id") },
  });
}
