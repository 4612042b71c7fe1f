import type { IncomingHttpHeaders } from "node:http";

export type FakeProtocol = "openai-chat" | "openai-responses" | "anthropic";

export interface FakeToolCall {
  id: string;
  name: string;
  arguments: string;
}

/** A message of any protocol. Each tool result is one message. */
export interface FakeMessage {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  toolCalls: FakeToolCall[];
  toolCallId?: string;
  /** How many images and files it holds. */
  media: number;
}

export interface FakeRequest {
  protocol: FakeProtocol;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  model: string;
  messages: FakeMessage[];
  last: FakeMessage;
  lastUserText: string;
  /** The names of the tools on offer. */
  tools: string[];
  inputTokens: number;
  /** Why it was refused, if it was. The script never sees such a request. */
  refused?: string;
  /** Resolves if the client leaves before the reply is complete. */
  left: Promise<void>;
}

export interface FakeError {
  /** 500 by default. */
  status?: number;
  message?: string;
  code?: string;
  headers?: Record<string, string>;
}

/** Input includes the cached tokens. */
export interface FakeUsage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** The fields are sent in this order. */
export interface FakeReply {
  /** Signed where the protocol signs it. */
  reasoning?: string;
  /** One chunk or several. An async iterable sets the pace. */
  text?: string | Iterable<string> | AsyncIterable<string>;
  refusal?: string;
  /** `namespace` and `custom` exist only in the Responses protocol. */
  toolCalls?: { name: string; arguments?: string | object; id?: string; namespace?: string; custom?: boolean }[];
  /** Keeps the stream open until this settles or the client leaves. */
  hold?: Promise<unknown>;
  /** Alone, an HTTP error. After any of the above (even `text: ""`), an error inside the stream. */
  error?: FakeError;
  /** Ends the stream early: with a clean end of the body, or by dropping the connection. */
  cut?: boolean | "drop";
  finish?: "length";
  /** Overrides the counted usage. With false, none is reported. */
  usage?: Partial<FakeUsage> | false;
  /** In place of all the above: the body, chunk by chunk. One that starts with "{" is sent as JSON. */
  raw?: string | readonly (string | Uint8Array)[];
}

/** A string is short for `{ text }`. Until the script's promise settles, not even the headers are sent. */
export type FakeScript = (request: FakeRequest) => FakeReply | string | Promise<FakeReply | string>;
