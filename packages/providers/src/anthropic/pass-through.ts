import type { CallIds } from "../call-ids.ts";
import type { CandidateSettings, Json, PassThrough } from "../protocol.ts";
import { withField } from "../serialise.ts";
import { returnedSignature } from "../signatures.ts";
import { type Block, callIds, redacted, type WireMessage } from "./blocks.ts";
import { feasible, takesEffort, thinkingFor } from "./thinking.ts";

interface Body {
  messages?: WireMessage[];
  thinking?: Json;
  output_config?: { effort?: string };
  context_management?: { edits?: { type: string }[] };
}

export const passThrough: PassThrough = {
  headers: ["anthropic-version", "anthropic-beta"],

  request(body, settings) {
    const { messages: given = [], thinking: asked, output_config, context_management }: Body = body;
    const { target, maxTokens } = settings;
    const ids = callIds();
    const messages = given.flatMap((message) => adapt(message, ids, settings));
    const sent: Json = { ...body, model: target.model, max_tokens: maxTokens, messages };
    // Claude Code describes the user's machine in `safeguards`, which is meant only for Anthropic.
    if (!/^(anthropic|claude)$/.test(target.endpoint.vendor ?? "")) sent.safeguards = undefined;

    // The client chose a thinking type without knowing the model, and older Claude models reject adaptive thinking.
    const isOlder = target.model.includes("claude") && !takesEffort(target.model);
    const carried = isOlder && asked?.type === "adaptive" ? (output_config?.effort ?? "medium") : "";
    const { thinking = asked, effort } = thinkingFor(settings.reasoning || carried, target.model, maxTokens);
    if (thinking !== asked || (isOlder && output_config)) sent.output_config = { ...output_config, effort };
    const possible = feasible(thinking, messages, maxTokens);
    sent.thinking = possible;
    if (possible !== asked && (!possible || possible.type === "disabled") && context_management) {
      // The API rejects `clear_thinking` edits when thinking is off.
      const edits = context_management.edits?.filter(({ type }) => !type.startsWith("clear_thinking"));
      sent.context_management = { ...context_management, edits };
    }
    return sent;
  },

  signatures({ delta, content_block, content }: { delta?: Block; content_block?: Block; content?: Block[] }) {
    const blocks = content ?? [delta ?? content_block];
    return blocks.map((block) => [block, block?.type === "redacted_thinking" ? "data" : "signature"]);
  },
};

function adapt(message: WireMessage, ids: CallIds, settings: CandidateSettings): WireMessage | [] {
  const { role, content } = message;
  if (role === "system" && settings.target.info.systemFirst) return content.length > 0 ? { role: "user", content } : [];
  if (!Array.isArray(content)) return message;
  const kept = content.flatMap((block) => adaptBlock(block, ids, settings));
  if (content.every((block, index) => block === kept[index])) return message;
  return kept.length > 0 ? { ...message, content: kept } : [];
}

function adaptBlock(block: Block, ids: CallIds, settings: CandidateSettings): Block | [] {
  if (block.type === "tool_use") return withField(block, "id", ids.ofCall(block.id ?? ""));
  if (block.type === "tool_result") return withField(block, "tool_use_id", ids.ofResult(block.tool_use_id ?? ""));
  if (block.type !== "thinking" && block.type !== "redacted_thinking") return block;
  const value = returnedSignature(block.signature ?? block.data, settings);
  if (!value) return [];
  if (value.startsWith(redacted)) return { type: "redacted_thinking", data: value.slice(redacted.length) };
  return { ...block, [block.type === "thinking" ? "signature" : "data"]: value };
}
