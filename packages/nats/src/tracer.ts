import { headers, type MsgHdrs } from "@nats-io/transport-node";
import { TurnpikeError } from "@turnpike/contracts/error";

export type Attributes = Record<string, string | number | string[] | undefined>;

/** Creates spans. A process has a tracer only if it exports spans, so `tracer?.start(…)` otherwise costs nothing. */
export interface Tracer {
  /** `parent` is a `traceparent` header, or empty for a new trace. Without it, the span in progress is the parent. */
  start(
    name: string,
    kind: "server" | "client" | "producer" | "consumer" | "internal",
    attributes: Attributes,
    parent?: string,
  ): Span;
  /** Sends the spans that are left. */
  close(): Promise<void>;
}

export interface Span {
  readonly traceparent: string;
  /**
   * Runs `work` with this span active. Spans that the work starts, even asynchronously, become this span's children.
   */
  within<Result>(work: () => Result): Result;
  set(attributes: Attributes): void;
  /** `failure` is a code, never a message, which could quote a user. */
  end(failure?: string): void;
}

export function within<Result>(span: Span | undefined, work: () => Result): Result {
  return span ? span.within(work) : work();
}

/** Does the work within the span, and ends the span with it. */
export function traced<Result>(span: Span | undefined, work: () => Promise<Result>): Promise<Result> {
  if (!span) return work();
  const result = span.within(work);
  result.then(
    () => span.end(),
    (error: unknown) => span.end(error instanceof TurnpikeError ? error.code : "internal"),
  );
  return result;
}

/** The headers that continue a span's trace in whoever gets the message. */
export function traceHeaders(span: Span | undefined): MsgHdrs | undefined {
  if (!span) return undefined;
  const fields = headers();
  fields.set("traceparent", span.traceparent);
  return fields;
}

export function parentOf(message: { readonly headers?: MsgHdrs | undefined }): string {
  return message.headers?.get("traceparent") ?? "";
}
