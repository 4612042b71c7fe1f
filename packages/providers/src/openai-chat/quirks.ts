import { CallIds } from "../call-ids.ts";
import type { CandidateSettings, Json } from "../protocol.ts";

const vendorOf = ({ target }: CandidateSettings) => target.endpoint.vendor ?? "";

export const callIds = (settings: CandidateSettings) =>
  new CallIds(vendorOf(settings) === "mistral" ? /^[a-zA-Z0-9]{9}$/ : /^.{1,40}$/);

/** Mistral rejects fields that it does not know, and reports usage without being asked. */
export const mustAskForUsage = (settings: CandidateSettings) => vendorOf(settings) !== "mistral";

/** These vendors reject a tool call without `reasoning_content`, even a call that another model made. */
export const needsReasoningContent = (settings: CandidateSettings) => /^(deepseek|moonshot)$/.test(vendorOf(settings));

/** OpenRouter hands cache markers on to the providers that need them. */
export const takesCacheMarkers = (settings: CandidateSettings) => vendorOf(settings) === "openrouter";

/** Ollama ignores `tool_choice`, and fetches no images. */
export const isOllama = (settings: CandidateSettings) => vendorOf(settings) === "ollama";

/** Gemini 3 rejects a replayed tool call without a signature, but accepts a placeholder for another model's call. */
export function thoughtSignature(own: string | undefined, settings: CandidateSettings): Json | undefined {
  const signature = own ?? (/^(gemini|google)$/.test(vendorOf(settings)) && "skip_thought_signature_validator");
  return signature ? { google: { thought_signature: signature } } : undefined;
}

export function reasoningFields(settings: CandidateSettings): Json | undefined {
  const effort = settings.reasoning;
  if (!effort) return undefined;
  if (vendorOf(settings) === "openrouter") return { reasoning: { effort }, reasoning_effort: undefined };
  if (vendorOf(settings) !== "deepseek" || effort !== "none") return { reasoning_effort: effort };
  return { thinking: { type: "disabled" }, reasoning_effort: undefined };
}
