import type { IncomingHttpHeaders } from "node:http";
import type { ProtocolName } from "@turnpike/config";
import type { Attempt, Candidate, Failure, Usage } from "@turnpike/contracts/attempt";
import type { Message, Part, ToolDefinition } from "@turnpike/contracts/message";
import type { Target } from "./target.ts";

/** A request to a model, in protocol-neutral form. */
export interface ModelRequest {
  /** The system prompt, if any, comes first. */
  readonly messages: readonly Message[];
  readonly tools: readonly ToolDefinition[];
  readonly toolChoice?: "auto" | "none" | "required" | { readonly name: string; readonly namespace?: string };
  readonly parallelToolCalls?: boolean;
  readonly maxTokens?: number;
  /** Lowers each candidate's output limit. Unlike `maxTokens`, it never raises one above its configured limit. */
  readonly outputCap?: number;
  /** The caller's estimate. It decides whether the request fits a model, and is used if no usage is reported. */
  readonly inputTokens: number;
  /** Asks for JSON: any object, or one that matches `schema`. */
  readonly output?: { readonly schema?: object; readonly name?: string; readonly strict?: boolean };
  readonly temperature?: number;
  readonly topP?: number;
  readonly stop?: readonly string[];
  /** The caller's reasoning effort. A candidate's own setting wins. */
  readonly reasoning?: string;
  /** Asks for a transcript of the single audio recording in `messages`, instead of an answer. */
  readonly transcription?: { readonly language?: string | undefined };
  /** Asks for a vector of each message's text, instead of an answer. */
  readonly embedding?: { readonly dimensions?: number | undefined };
}

/** Authorises each request to a provider, and records what it cost. */
export interface Meter {
  /** If true, a candidate without a known price is skipped. */
  readonly requiresPrice: boolean;
  /** Every request is sent with an output limit, so that it cannot cost more than its worst case. */
  readonly requiresOutputLimit: boolean;
  /**
   * Resolves when the request may be sent, with a callback that later receives the finished attempt. If the promise
   * rejects with a `TurnpikeError`, the model call fails with that error's code.
   */
  start(candidate: Candidate, worstCase: () => Pick<Attempt, "usage" | "costUsd">): Promise<(attempt: Attempt) => void>;
}

export interface ProviderCall {
  /** In the order to try them. */
  readonly candidates: readonly Candidate[];
  readonly request: ModelRequest;
  /** Whose call it is. Tenants share the threads that convert files, and never each other's conversions. */
  readonly address?: { readonly tenant: string; readonly sessionId: string };
  readonly signal: AbortSignal;
  /** Receives the answer's text, once per network read. Once it has been called, no other candidate is tried. */
  readonly onText?: (text: string) => void;
  readonly listener?: Listener;
  readonly original?: OriginalRequest;
  readonly meter?: Meter;
  /** Called at the end of each attempt that was not skipped, in order. */
  readonly onSent?: ((sent: SentBody) => void) | undefined;
  /**
   * How long the call may spend waiting to retry when no candidate is left; 10 s by default.
   * Pass 0 for a client that retries by itself.
   */
  readonly maxRetryWaitMs?: number;
  /** No caller waits for this call, so it gives way to those for which one does. See `Health.background`. */
  readonly isBackground?: boolean;
}

/** What one attempt sent, and all that this depended on besides the call's request. */
export interface SentBody extends AttemptChoices {
  readonly target: Target;
  readonly body: string | Buffer;
}

export interface AttemptChoices {
  /** The call's meter required an output limit. */
  readonly mustLimit: boolean;
  /** The provider had refused a file, so only those of the latest message were sent. */
  readonly latestFilesOnly: boolean;
}

/** A client's own request, which a candidate of the same protocol receives in place of a translation. */
export interface OriginalRequest {
  readonly protocol: ProtocolName;
  readonly body: Readonly<Record<string, unknown>>;
  /** The JSON that each object in `body` was parsed from, so that unchanged objects are not serialised again. */
  readonly sources?: ReadonlyMap<unknown, Buffer> | undefined;
  /** The client's headers. Only those that select protocol features are forwarded. */
  readonly headers: IncomingHttpHeaders;
  /** Names content that has no protocol-neutral form. If it is set, candidates of other protocols are skipped. */
  readonly untranslatable?: string;
  /** If the only such content is offered tools that the provider defines, their names. */
  readonly providerTools?: readonly string[] | undefined;
  /** Changes each event of a passed-through reply, or the whole reply if it is not streamed, before the client gets it. */
  readonly editReply?: ((parsed: Record<string, unknown>) => void) | undefined;
}

export interface AnswerStart {
  readonly candidate: Candidate;
  readonly passedThrough: boolean;
  readonly flow: FlowControl;
  /** The fields of the client's request that were left out or changed for this candidate. */
  readonly changed?: readonly string[] | undefined;
}

/** Receives one candidate's answer, from its first content on. Attempts that fail before that are not reported. */
export interface Listener {
  /** If true, only a complete answer is delivered, all at once, so an interrupted answer can still fail over. */
  readonly waitsForEnd?: boolean;
  /** Called once, before anything else. After it, no other candidate is tried. */
  onStart(start: AnswerStart): void;
  /**
   * Called once per network read. If the request was passed through, `raw` is the provider's own text: whole
   * server-sent events, or the JSON of an unstreamed reply. A provider's error is never in it.
   */
  onRead(events: readonly StreamEvent[], raw: string): void;
}

/** Back-pressure on the provider's connection. While it is paused, the provider's timeouts do not run. */
export interface FlowControl {
  pause(): void;
  resume(): void;
}

export type Finish = "stop" | "tool_calls" | "length" | "refusal";

/**
 * An event of a streamed answer. Blocks never overlap. A complete answer closes every block and ends with `usage` and
 * `finish`.
 */
export type StreamEvent =
  /** `part` has no text or arguments yet. */
  | { readonly type: "start"; readonly part: Part }
  | { readonly type: "delta"; readonly text: string }
  /** `part` is whole, with its signature. */
  | { readonly type: "stop"; readonly part: Part }
  | { readonly type: "usage"; readonly usage: Usage }
  | { readonly type: "finish"; readonly finish: Finish };

export type CallResult = { attempts: Attempt[] } & (
  | {
      ok: true;
      message: Message;
      usage: Usage;
      candidate: Candidate;
      finish: Finish;
      servedModel?: string;
      /** The reply had content that `message` has no form for, such as a search that the provider ran. */
      isPartial?: true;
      vectors?: Float32Array[];
    }
  | { ok: false; failure: Failure; retryAfterMs?: number }
);
