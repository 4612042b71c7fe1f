import type { IncomingHttpHeaders } from "node:http";
import type { ProtocolName } from "@turnpike/config";
import type { Attempt, Candidate, Failure, Usage } from "@turnpike/contracts/attempt";
import type { Message, Part, ToolDefinition } from "@turnpike/contracts/message";

/** What a model is asked, in the neutral form. */
export interface ModelRequest {
  /** The system prompt, if any, comes first. */
  readonly messages: readonly Message[];
  readonly tools: readonly ToolDefinition[];
  readonly toolChoice?: "auto" | "none" | "required" | { readonly name: string; readonly namespace?: string };
  readonly parallelToolCalls?: boolean;
  readonly maxTokens?: number;
  /** The caller's estimate. It decides whether the request fits a window, and stands in for unreported usage. */
  readonly inputTokens: number;
  /** Asks for JSON: any object, or one that matches `schema`. */
  readonly output?: { readonly schema?: object; readonly name?: string; readonly strict?: boolean };
  readonly temperature?: number;
  readonly topP?: number;
  readonly stop?: readonly string[];
  /** The caller's reasoning effort. A candidate's own setting wins. */
  readonly reasoning?: string;
  /** Asks for the words of the one recording in `messages`, in place of an answer. */
  readonly transcription?: { readonly language?: string | undefined };
}

/** Accounts for each request to a provider. */
export interface Meter {
  /** A candidate without a price is skipped. */
  readonly requiresPrice: boolean;
  /**
   * Resolves when the request may be sent, with a function that is then told how it ended. If it rejects with a
   * `TurnpikeError`, the call fails with that error's code.
   */
  start(candidate: Candidate, worstCase: () => Pick<Attempt, "usage" | "costUsd">): Promise<(attempt: Attempt) => void>;
}

export interface ProviderCall {
  /** In the order to try them. */
  readonly candidates: readonly Candidate[];
  readonly request: ModelRequest;
  readonly signal: AbortSignal;
  /** The answer's text, once per network read. After the first call, no other candidate is tried. */
  readonly onText?: (text: string) => void;
  readonly listener?: Listener;
  readonly original?: OriginalRequest;
  readonly meter?: Meter;
  /**
   * How long the call may spend waiting to retry when no candidate is left; 10 s by default.
   * Pass 0 for a client that retries by itself.
   */
  readonly maxRetryWaitMs?: number;
}

/** A client's own request, which a candidate of the same protocol receives in place of a translation. */
export interface OriginalRequest {
  readonly protocol: ProtocolName;
  readonly body: Readonly<Record<string, unknown>>;
  /** What objects in `body` were parsed from. Those that need no change are then not serialised again. */
  readonly sources?: ReadonlyMap<unknown, Buffer> | undefined;
  /** Only those that select protocol features are forwarded. */
  readonly headers: IncomingHttpHeaders;
  /** Names what the neutral form could not carry. Candidates of other protocols are then skipped. */
  readonly untranslatable?: string;
}

/** Hears one candidate's answer, from its first content on. It hears nothing of attempts that fail before that. */
export interface Listener {
  /** It hears only of a complete answer, all at once. So one that breaks off still goes to the next candidate. */
  readonly waitsForEnd?: boolean;
  /** Called once, before anything else. After it, no other candidate is tried. */
  onStart(start: { candidate: Candidate; passedThrough: boolean; flow: FlowControl }): void;
  /**
   * Called once per network read. If the request was passed through, `raw` is the provider's own text: whole
   * server-sent events, or the JSON of an unstreamed reply. A provider's error is never in it.
   */
  onRead(events: readonly StreamEvent[], raw: string): void;
}

/** Back-pressure on the provider's connection. No timeout runs while it is paused. */
export interface FlowControl {
  pause(): void;
  resume(): void;
}

export type Finish = "stop" | "tool_calls" | "length" | "refusal";

/** Blocks never overlap. A complete answer closes them all and ends with `usage` and `finish`. */
export type StreamEvent =
  /** `part` has no text or arguments yet. */
  | { readonly type: "start"; readonly part: Part }
  | { readonly type: "delta"; readonly text: string }
  /** `part` is whole, with its signature. */
  | { readonly type: "stop"; readonly part: Part }
  | { readonly type: "usage"; readonly usage: Usage }
  | { readonly type: "finish"; readonly finish: Finish };

export type CallResult = { attempts: Attempt[] } & (
  | { ok: true; message: Message; usage: Usage; candidate: Candidate; finish: Finish }
  | { ok: false; failure: Failure; retryAfterMs?: number }
);
