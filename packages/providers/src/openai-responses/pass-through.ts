import type { CallIds } from "../call-ids.ts";
import { type CandidateSettings, type Json, type PassThrough, UnsupportedContent } from "../protocol.ts";
import { withField } from "../serialise.ts";
import { returnedSignature } from "../signatures.ts";
import { callIds, outputLimit, type ResponsesItem } from "./items.ts";
import { createNormaliser } from "./normalise.ts";

interface Body {
  input?: string | ResponsesItem[];
  reasoning?: object;
}

export const passThrough: PassThrough = {
  headers: ["openai-beta", "x-codex-beta-features", "x-openai-internal-codex-responses-lite"],

  request(body, settings) {
    const { input, reasoning }: Body = body;
    const ids = callIds();
    const sent: Json = { ...body, model: settings.target.model };
    if (Array.isArray(input)) sent.input = input.flatMap((item) => adapt(item, ids, settings));
    if (body.max_output_tokens || settings.mustLimit) sent.max_output_tokens = outputLimit(settings.maxTokens);
    if (settings.reasoning) sent.reasoning = { ...reasoning, effort: settings.reasoning };
    return sent;
  },

  createNormaliser,

  signatures({
    item,
    output,
    response,
  }: {
    item?: ResponsesItem;
    output?: ResponsesItem[];
    response?: { output?: ResponsesItem[] };
  }) {
    const items = item ? [item] : (output ?? response?.output ?? []);
    return items.map((holder) => [holder, "encrypted_content"]);
  },
};

function adapt(item: ResponsesItem, ids: CallIds, settings: CandidateSettings): ResponsesItem | [] {
  const { type, call_id, encrypted_content: sealed } = item;
  if (call_id)
    return withField(item, "call_id", type?.endsWith("_output") ? ids.ofResult(call_id) : ids.ofCall(call_id));
  if (!sealed) return item;
  const encrypted_content = returnedSignature(sealed, settings);
  if (encrypted_content) return { ...item, encrypted_content };
  // Another endpoint's reasoning can be dropped. Other encrypted items, such as a compacted history, cannot.
  if (type !== "reasoning") throw new UnsupportedContent(`another endpoint's encrypted ${type}`);
  return [];
}
