import type { AnswerBuilder } from "./answer-builder.ts";
import type { ModelRequest } from "./call.ts";
import type { Target } from "./target.ts";

export type Json = Record<string, unknown>;

/** What one candidate is asked for, beside the request itself. */
export interface CandidateSettings {
  readonly target: Target;
  /** The output limit, within the model's own and the room left in its window. */
  readonly maxTokens: number;
  /** An effort that the model accepts. Empty leaves it to the model or, when passing through, to the client. */
  readonly reasoning: string;
}

/** The provider side of a wire protocol. */
export interface ProviderProtocol {
  /** Appended to the base URL. */
  readonly path: string;
  headers(apiKey: string | undefined): Record<string, string>;
  /** The body of a streamed request. Throws `UnsupportedContent` rather than leave something out. */
  write(request: ModelRequest, settings: CandidateSettings): Json;
  read(answer: AnswerBuilder): ReplyReader;
  readonly passThrough: PassThrough;
}

/** How a client of the same protocol is served without translation. */
export interface PassThrough {
  /** The client's headers that go to the provider. */
  readonly headers: readonly string[];
  /** The client's body, changed only where this candidate needs it. What it leaves alone keeps its identity. */
  request(body: Readonly<Json>, settings: CandidateSettings): Json;
  /** Where an event or an unstreamed reply may hold a signature: an object, and the name of its field. */
  signatures(reply: Json): [holder: Json | undefined, field: string][];
  /** Mends, in place, the events of one reply that stray from the protocol. It says whether it changed anything. */
  createNormaliser?(): (event: Json) => boolean;
  /** Whether an event was asked for by `request`, and not by the client. */
  isExtra?(event: Json, body: Readonly<Json>): boolean;
}

/** Reads one reply into an `AnswerBuilder`. Its methods throw an `AttemptError` for an error that the provider reports. */
export interface ReplyReader {
  /** One parsed event of a stream. A reader without it takes every reply as unstreamed. */
  event?(event: Json): void;
  /** The stream is over: the body ended, or said `[DONE]`. */
  end?(): void;
  /** An unstreamed reply. */
  whole(body: Json): void;
}

/** The request holds something that this candidate cannot be sent. The message names it. */
export class UnsupportedContent extends Error {
  override readonly name = "UnsupportedContent";
}

export const bearer = (apiKey: string | undefined): Record<string, string> =>
  apiKey ? { authorization: `Bearer ${apiKey}` } : {};
