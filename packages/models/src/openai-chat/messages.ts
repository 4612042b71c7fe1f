import { type Media, type Message, type Part, Role, type ToolCall } from "@turnpike/contracts/message";
import { attachment, isMedia, ownSignature, textOf } from "../content.ts";
import { Inexpressible, type Json, type Settings } from "../protocol.ts";
import { acceptedId, flatName, parseArguments } from "../tool-names.ts";

/** Gemini 3 refuses a replayed call without a signature, and takes this for one that another model made. */
export const foreignThought = "skip_thought_signature_validator";

export const isGemini = ({ target }: Settings) => /^(gemini|google)$/.test(target.endpoint.vendor ?? "");

export function callId(id: string, { target }: Settings): string {
  return acceptedId(id, target.endpoint.vendor === "mistral" ? /^[a-zA-Z0-9]{9}$/ : /^.{1,40}$/);
}

export function writeMessages(messages: readonly Message[], settings: Settings): Json[] {
  const written: Json[] = [];
  // A tool message holds only text, so media from results follows the last of them, as the user's.
  let media: Part[] = [];
  for (const [index, { role, parts }] of messages.entries()) {
    if (role === Role.ASSISTANT) {
      const message = writeAssistant(parts, settings);
      if (message) written.push(message);
    } else if (role !== Role.TOOL) {
      // Many chat templates refuse a system message anywhere but first.
      const isPrompt = role === Role.SYSTEM && written.every((earlier) => earlier.role === "system");
      written.push({ role: isPrompt ? "system" : "user", content: writeContent(parts, settings) });
    } else {
      for (const { kind } of parts) {
        if (kind?.$case !== "toolResult") continue;
        const result = kind.value;
        const attached = result.parts.filter(isMedia);
        const text = textOf(result.parts) || (attached.length > 0 ? "The result is attached below." : "");
        const content = result.isError && !/^error/i.test(text) ? `Error: ${text}` : text;
        written.push({ role: "tool", tool_call_id: callId(result.callId, settings), content });
        media.push(...attached);
      }
      if (media.length === 0 || messages[index + 1]?.role === Role.TOOL) continue;
      written.push({ role: "user", content: writeContent(media, settings) });
      media = [];
    }
  }
  return written;
}

function writeContent(parts: readonly Part[], settings: Settings): string | Json[] {
  // OpenRouter hands cache markers on to the providers that need them.
  const marks = settings.target.endpoint.vendor === "openrouter";
  if (!parts.some((part) => isMedia(part) || (marks && part.cache))) return textOf(parts);
  return parts.flatMap<Json>(({ kind, cache }) => {
    if (kind?.$case === "media") return writeMedia(kind.value, settings);
    if (kind?.$case !== "text") return [];
    return {
      type: "text",
      text: kind.value,
      cache_control: marks && cache ? { type: "ephemeral", ttl: cache } : undefined,
    };
  });
}

function writeMedia(media: Media, settings: Settings): Json {
  const file = attachment(media, settings);
  if (file.kind === "text") return { type: "text", text: file.text };
  const isOllama = settings.target.endpoint.vendor === "ollama";
  if (!file.base64 && (isOllama || file.kind !== "image")) throw new Inexpressible(`${file.kind} given by URL`);
  if (file.kind === "image") return { type: "image_url", image_url: { url: file.url } };
  if (file.kind === "pdf")
    return { type: "file", file: { filename: file.name || "document.pdf", file_data: file.url } };
  if (!/wav|mp3|mpeg/.test(file.mimeType)) throw new Inexpressible(`a file of type ${file.mimeType}`);
  return { type: "input_audio", input_audio: { data: file.base64, format: /wav/.test(file.mimeType) ? "wav" : "mp3" } };
}

function writeAssistant(parts: readonly Part[], settings: Settings): Json | undefined {
  const content = textOf(parts);
  const message: Json = { role: "assistant", content };
  const calls: Json[] = [];
  let thought = "";
  for (const part of parts) {
    const signature = ownSignature(part, settings);
    if (part.kind?.$case === "toolCall") calls.push(writeCall(part.kind.value, signature, settings));
    if (part.kind?.$case !== "reasoning") continue;
    thought += part.kind.value.text;
    // The signature is the field that the reasoning came in, or OpenRouter's list of details.
    if (signature?.startsWith("[")) message.reasoning_details = JSON.parse(signature);
    else if (signature) message[signature] = thought;
  }
  if (calls.length === 0) return content ? message : undefined;
  // These refuse a call without its reasoning, even one that another model made.
  if (/^(deepseek|moonshot)$/.test(settings.target.endpoint.vendor ?? "")) message.reasoning_content = thought;
  return { ...message, content: content || null, tool_calls: calls };
}

function writeCall(call: ToolCall, signature: string | undefined, settings: Settings): Json {
  // Servers that render arguments into a template refuse a history in which they are not JSON.
  const isJson = !call.custom && parseArguments(call.arguments);
  const thought = signature ?? (isGemini(settings) ? foreignThought : undefined);
  return {
    id: callId(call.id, settings),
    type: "function",
    function: { name: flatName(call), arguments: isJson ? call.arguments : JSON.stringify({ input: call.arguments }) },
    extra_content: thought && { google: { thought_signature: thought } },
  };
}
