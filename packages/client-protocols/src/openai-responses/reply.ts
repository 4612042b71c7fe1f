import type { Usage } from "@turnpike/contracts/attempt";
import type { Part } from "@turnpike/contracts/message";
import type { Finish } from "@turnpike/providers";
import { sealSignature } from "@turnpike/providers/signatures";
import { sealCallSignature } from "../call-signatures.ts";
import { newId, nowSeconds } from "../events.ts";
import type { ClientAnswer } from "../protocol.ts";

export interface OutputItem {
  readonly id: string;
  readonly type: string;
  readonly content?: readonly { readonly type: string }[];
  readonly summary?: readonly object[];
  readonly [field: string]: unknown;
}

export function whole(model: string, { parts, usage, finish }: ClientAnswer): object {
  const output = parts.flatMap((part) => [writeItem(part, newItemId(part)), ...signatureItems(part)]);
  return { ...newResponse(model), ...ending(output, usage, finish) };
}

export function newResponse(model: string): object {
  return {
    ...{ id: newId("resp_"), object: "response", created_at: nowSeconds(), model, status: "in_progress", output: [] },
    ...{ error: null, incomplete_details: null, tools: [], tool_choice: "auto", parallel_tool_calls: true },
  };
}

/** The fields that a response gains when it ends. In this protocol, a refusal that has text counts as completed. */
export function ending(output: readonly OutputItem[], usage: Usage, finish: Finish) {
  const inWords = output.some(({ content }) => content?.[0]?.type === "refusal");
  const reason = finish === "length" ? "max_output_tokens" : finish === "refusal" && !inWords && "content_filter";
  return {
    status: reason ? "incomplete" : "completed",
    incomplete_details: reason ? { reason } : null,
    output,
    usage: {
      input_tokens: usage.inputTokens,
      input_tokens_details: { cached_tokens: usage.cacheReadTokens, cache_write_tokens: usage.cacheWriteTokens },
      output_tokens: usage.outputTokens,
      output_tokens_details: { reasoning_tokens: usage.reasoningTokens },
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  };
}

/** Makes an item id with the prefix for its kind, because OpenAI checks the prefix of an id that is sent back to it. */
export function newItemId({ kind }: Part): string {
  if (kind?.$case === "toolCall") return newId(kind.value.custom ? "ctc_" : "fc_");
  return newId(kind?.$case === "reasoning" ? "rs_" : "msg_");
}

export function writeItem({ kind, signature }: Part, id: string): OutputItem {
  if (kind?.$case === "toolCall") {
    const { id: call_id, name, namespace, arguments: written, custom } = kind.value;
    const fields = custom
      ? { type: "custom_tool_call", input: written }
      : { type: "function_call", arguments: written };
    return { id, ...fields, status: "completed", call_id, name, namespace };
  }
  if (kind?.$case === "reasoning") {
    const summary = [{ type: "summary_text", text: kind.value.text }];
    return { id, type: "reasoning", summary, encrypted_content: signature && sealSignature(signature) };
  }
  const piece =
    kind?.$case === "refusal"
      ? { type: "refusal", refusal: kind.value }
      : { type: "output_text", text: kind?.value, annotations: [] };
  return { id, type: "message", status: "completed", role: "assistant", content: [piece] };
}

export function signatureItems(part: Part): OutputItem[] {
  const encrypted_content = sealCallSignature(part);
  return encrypted_content ? [{ id: newId("rs_"), type: "reasoning", summary: [], encrypted_content }] : [];
}
