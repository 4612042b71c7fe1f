/** What a caller can do about an error. Each entry point maps it to an HTTP status, a gRPC status or an exit code. */
export type ErrorKind =
  | "invalid"
  | "unauthenticated"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "too_large"
  | "exhausted"
  | "unavailable"
  | "internal";

/** An error that is safe to show to a user: its message names the cause and what to do next. */
export class TurnpikeError extends Error {
  override readonly name: string = "TurnpikeError";
  readonly kind: ErrorKind;
  /** A stable snake_case identifier for programs, such as `unknown_agent`. */
  readonly code: string;
  /** How long to wait before the same request can succeed, if that is known. */
  readonly retryAfterMs: number | undefined;

  constructor(kind: ErrorKind, code: string, message: string, options?: ErrorOptions & { retryAfterMs?: number }) {
    super(message, options);
    this.kind = kind;
    this.code = code;
    this.retryAfterMs = options?.retryAfterMs;
  }
}

/** The text of anything that was thrown. */
export function describeError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The innermost cause of a network error, since fetch itself says only that it failed. */
export function describeCause(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(describeCause).join("; ");
  return error instanceof Error && error.cause ? describeCause(error.cause) : describeError(error);
}
