import type { ProtocolName } from "@turnpike/config";
import type { Usage } from "@turnpike/contracts/attempt";
import type { Part } from "@turnpike/contracts/message";
import type { Finish, ModelRequest, StreamEvent } from "@turnpike/providers";
import type { Fields } from "./fields.ts";

/** What a client asks of a model, in the neutral form. Each tool result is a message of its own. */
export type ClientPrompt = Omit<ModelRequest, "inputTokens">;

export interface ClientAnswer {
  readonly parts: readonly Part[];
  readonly usage: Usage;
  readonly finish: Finish;
}

/** An error as an HTTP client needs to know it. */
export interface HttpProblem {
  readonly status: number;
  readonly code: string;
  readonly message: string;
}

/** Turns one answer into server-sent events. Each method returns the text to send. */
export interface StreamWriter {
  begin(): string;
  write(event: StreamEvent): string;
  /** Ends the stream with an error, whether or not it has begun, so that no client mistakes it for complete. */
  fail(problem: HttpProblem): string;
}

/** The client side of a wire protocol. */
export interface ClientProtocol {
  readonly name: ProtocolName;
  /** The field that holds the conversation. */
  readonly history: string;
  /** The top-level fields that `read` translates, marks as untranslatable, or knows not to affect the answer. */
  readonly understood: ReadonlySet<string>;
  read(body: Fields): ClientPrompt;
  stream(model: string, body: Fields): StreamWriter;
  whole(model: string, answer: ClientAnswer): object;
  /** The text to send on an idle stream to keep it alive. */
  readonly keepAlive: string;
  error(problem: HttpProblem): { status: number; body: object };
  /** The context overflow message, worded so that this protocol's clients recognise it and compact their history. */
  overflow(tokens: number, limit: number): string;
}
