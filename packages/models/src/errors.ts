import type { IncomingHttpHeaders } from "node:http";

export type ErrorClass =
  | "aborted"
  | "overflow"
  | "rate_limit"
  /** One request is larger than the quota for a minute, so waiting cannot help. */
  | "too_large_for_quota"
  | "billing"
  | "auth"
  | "not_found"
  | "bad_request"
  | "overloaded"
  | "server_error"
  | "network"
  | "timeout"
  /** The reply was cut short, or is not in the provider's protocol. */
  | "bad_response";

/** Why an attempt failed. It is classified where it arises, and nothing reads its message again. */
export class AttemptError extends Error {
  override readonly name = "AttemptError";
  readonly class: ErrorClass;
  readonly retryAfterMs: number | undefined;

  constructor(errorClass: ErrorClass, message: string, retryAfterMs?: number) {
    super(message);
    this.class = errorClass;
    this.retryAfterMs = retryAfterMs;
  }
}

const anyOf = (...phrases: string[]) => new RegExp(phrases.join("|"), "i");

const billing = anyOf(
  "insufficient.(quota|balance|credits|funds)",
  "billing_error",
  "credit.balance",
  "more credits",
  "(spend|usage)_limit",
  "specified .{0,30}usage limits",
);
const rateLimit = anyOf("rate.?limit", "throttl", "too many requests", "resource_exhausted", "slow_down");
const overloaded = anyOf("overloaded", "over capacity");
const overflow = anyOf(
  "context.(length|window|size|limit)",
  "(prompt|input) is too long",
  "request_too_large",
  "maximum prompt length",
  "token count.{0,40}exceeds",
  "reduce the length of the messages",
  "exceeded model token limit",
  "range of input length",
  "exceed max message tokens",
);
const auth = anyOf(
  "authentication_error",
  "permission_error",
  "invalid.api.key",
  "api key not valid",
  "incorrect api key",
);

/** Money and rate come first, because their messages also speak of tokens and sizes. */
function classOf(status: number | undefined, text: string): ErrorClass {
  if (status === 402 || billing.test(text)) return "billing";
  if (status === 429 || rateLimit.test(text)) {
    if (/request too large/i.test(text)) return "too_large_for_quota";
    return overloaded.test(text) ? "overloaded" : "rate_limit";
  }
  if (status === 401) return "auth";
  if (status === 413 || overflow.test(text)) return "overflow";
  if (status === 403 || auth.test(text)) return "auth";
  if (status === 503 || status === 529 || overloaded.test(text)) return "overloaded";
  if (status === 404) return "not_found";
  if (status === 408) return "server_error";
  if (status === undefined) return /invalid_(request|prompt)/.test(text) ? "bad_request" : "server_error";
  if (status < 400) return "bad_response";
  return status < 500 ? "bad_request" : "server_error";
}

function retryAfterMs(headers: IncomingHttpHeaders, text: string): number | undefined {
  const header = String(headers["retry-after"]);
  const [, amount, unit] = /(?:try again in |retry in |"retryDelay":\s*")([\d.]+)(ms|s)/i.exec(text) ?? [];
  const readings = [
    Number(headers["retry-after-ms"]),
    Number(header) * 1000,
    Date.parse(header) - Date.now(),
    Number(amount) * (unit === "ms" ? 1 : 1000),
  ];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

interface Envelope {
  error?: Envelope | string;
  message?: unknown;
  detail?: unknown;
  type?: unknown;
  code?: unknown;
  status?: unknown;
  status_code?: unknown;
  details?: unknown;
  metadata?: { raw?: unknown };
}

/**
 * Classifies what a provider sent: a parsed error body or event, or plain text.
 * An error inside a stream has no `status`, though it may name one.
 */
export function providerError(body: unknown, status?: number, headers: IncomingHttpHeaders = {}): AttemptError {
  // Gemini wraps its envelope in a list.
  const outer: Envelope | string = (Array.isArray(body) ? body[0] : body) ?? "";
  const inner = typeof outer === "string" ? outer : (outer.error ?? outer);
  const error: Envelope = typeof inner === "string" ? { message: inner } : inner;
  const said = [error.message ?? error.detail, error.metadata?.raw]
    .filter(Boolean)
    .map((value) => (typeof value === "string" ? value : JSON.stringify(value)))
    .join(": ");
  // Other fields are left out, because some quote the prompt or the model's output.
  const text = `${error.type} ${error.code} ${error.status} ${said} ${JSON.stringify(error.details)}`;
  const named = [error.status_code, error.code].map(Number).find((code) => code >= 400 && code < 600);
  const message = [status && `HTTP ${status}`, said || error.code || error.type].filter(Boolean).join(": ");
  return new AttemptError(classOf(status ?? named, text), message || "an unnamed error", retryAfterMs(headers, text));
}
