import type { ClientProtocol } from "@turnpike/client-protocols";
import { jitter } from "@turnpike/concurrency";
import { HttpError } from "@turnpike/http";
import type { CallResult, ModelInfo } from "@turnpike/providers";
import { inputTokenLimit } from "@turnpike/session";

interface ErrorMapping {
  readonly status: number;
  readonly code?: string;
  /** "later" names a time to try again, and "never" tells the SDKs not to. */
  readonly retry?: "later" | "never";
}

/** A provider's 401 or 404 is a 502 here, or the caller would blame its own key or model name. */
const REACTIONS: Record<string, ErrorMapping> = {
  overflow: { status: 400, code: "context_length_exceeded" },
  ineligible: { status: 400, code: "no_eligible_candidate" },
  bad_request: { status: 400 },
  too_large_for_quota: { status: 400 },
  billing: { status: 402, code: "insufficient_quota", retry: "never" },
  rate_limit: { status: 429, code: "rate_limit_exceeded", retry: "later" },
  auth: { status: 502, code: "provider_refused_key", retry: "never" },
  not_found: { status: 502, code: "provider_has_no_model", retry: "never" },
  oversized: { status: 502, code: "answer_too_large", retry: "never" },
  empty_answer: { status: 502, retry: "never" },
  budget_spent: { status: 429, retry: "later" },
  budget_reserved: { status: 429, retry: "later" },
  hook_denied: { status: 403, retry: "never" },
  not_allowed: { status: 403, retry: "never" },
  hook_aborted: { status: 403, retry: "never" },
  storage_full: { status: 503 },
  ledger_unavailable: { status: 503, retry: "later" },
  overloaded: { status: 503, retry: "later" },
  cooling_down: { status: 503, retry: "later" },
  timeout: { status: 504 },
};

/** Some SDKs ignore a wait of a minute or more, and retry at once. */
const MAX_SDK_WAIT_MS = 59_000;

/** A failed call as the error on which its client does the right thing. An overflow names the size of `prompt`. */
export function errorOfCall(
  { failure, retryAfterMs }: CallResult & { ok: false },
  prompt?: { protocol: ClientProtocol; tokens: number; models: readonly ModelInfo[] },
): HttpError {
  const { status, code = failure.code, retry } = REACTIONS[failure.code] ?? { status: 502 };
  const headers: Record<string, string> = {};
  if (retry === "never") headers["x-should-retry"] = "false";
  else if (retry || retryAfterMs) headers["retry-after"] = String(Math.max(1, Math.ceil((retryAfterMs ?? 0) / 1000)));
  // The official SDKs prefer this header, and wait exactly as long as it says. So it is what spreads their retries.
  if (retry !== "never" && retryAfterMs && retryAfterMs < MAX_SDK_WAIT_MS) {
    headers["retry-after-ms"] = String(jitter(retryAfterMs, Math.min(2 * retryAfterMs, MAX_SDK_WAIT_MS)));
  }
  let { message } = failure;
  if (failure.code === "overflow" && prompt) {
    const { protocol, tokens, models } = prompt;
    // If a provider refused what seemed to fit, all that is known is that the limit is lower.
    const limit = Math.min(tokens - 1, Math.max(...models.map(inputTokenLimit)));
    message = `${protocol.overflow(tokens, limit)} ${message}`;
  }
  return new HttpError(status < 500 ? "invalid" : "unavailable", { status, code, message }, headers);
}
