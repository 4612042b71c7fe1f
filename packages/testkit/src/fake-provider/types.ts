import type { IncomingHttpHeaders } from "node:http";

export type FakeProtocol = "openai-chat" | "openai-responses" | "anthropic";

export interface FakeToolCall {
  id: string;
  name: string;
  arguments: string;
}

/** A message in a form that is common to all protocols. Each tool result is a message of its own. */
export interface FakeMessage {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  toolCalls: FakeToolCall[];
  toolCallId?: string;
  /** The timestamp with which Turnpike ends a user's message. It is left out of `text`, so scripts see what was said. */
  sentAt?: string;
  /** The memories with which Turnpike starts a user's message. They are left out of `text` too. */
  recalled?: { id: string; saved: string; from?: string; text: string }[];
  /** How many images and files the message holds. */
  media: number;
}

export interface FakeRequest {
  protocol: FakeProtocol;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  /** The path with its query, and the body, as they arrived. */
  raw: { path: string; body: string };
  model: string;
  messages: FakeMessage[];
  last: FakeMessage;
  lastUserText: string;
  /** The names of the tools on offer. */
  tools: string[];
  inputTokens: number;
  /** What the prompt cache did with it, if the provider has one. */
  cached?: Pick<FakeUsage, "cacheRead" | "cacheWrite" | "hourWrite">;
  /** Why the request was refused, if it was. The script never sees a refused request. */
  refused?: string;
  /** Resolves if the client disconnects before the reply is complete. */
  left: Promise<void>;
}

export interface FakeError {
  /** The HTTP status, 500 by default. */
  status?: number;
  message?: string;
  code?: string;
  headers?: Record<string, string>;
}

/** Token counts. `input` includes the cached tokens. */
export interface FakeUsage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** The part of `cacheWrite` that lasts an hour. */
  hourWrite?: number;
}

/** A scripted reply. Its parts are sent in the order of these fields. */
export interface FakeReply {
  /** Reasoning text. It is signed in the protocols that sign reasoning. */
  reasoning?: string;
  /** The text, as one chunk or several. An async iterable controls when each chunk is sent. */
  text?: string | Iterable<string> | AsyncIterable<string>;
  refusal?: string;
  /** `namespace` and `custom` exist only in the Responses protocol. */
  toolCalls?: { name: string; arguments?: string | object; id?: string; namespace?: string; custom?: boolean }[];
  /** Keeps the stream open until this promise settles or the client disconnects. */
  hold?: Promise<unknown>;
  /** An HTTP error if it is the only field. After any field above (even `text: ""`), an error inside the stream. */
  error?: FakeError;
  /** Ends the stream early: with a clean end of the body, or by dropping the connection. */
  cut?: boolean | "drop";
  finish?: "length";
  /** Changes a copy of each event, or of an unstreamed reply, before it is sent. See `untidy`. */
  edit?: (event: Record<string, unknown>) => void;
  /** Overrides the counted usage. With false, none is reported. */
  usage?: Partial<FakeUsage> | false;
  /**
   * Replaces all the fields above with a literal body, whose chunks are sent as fast as the client reads them. A body
   * that starts with "{" is sent as JSON.
   */
  raw?: string | Iterable<string | Uint8Array>;
  /** The status and headers of a `raw` body, in place of 200 and the content type that its start suggests. */
  head?: { status?: number; headers?: Record<string, string> };
}

/** A string is short for `{ text }`. Until the script's promise settles, not even the headers are sent. */
export type FakeScript = (request: FakeRequest) => FakeReply | string | Promise<FakeReply | string>;
