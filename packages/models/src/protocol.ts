import type { Answer } from "./answer.ts";
import type { ModelRequest } from "./call.ts";
import type { Target } from "./target.ts";

export type Json = Record<string, unknown>;

/** What one candidate is asked for, beside the request itself. */
export interface Settings {
  readonly target: Target;
  /** The output limit, within the model's own and the room left in its window. */
  readonly maxTokens: number;
  /** Empty for the model's default. */
  readonly reasoning: string;
}

/** The provider side of a wire protocol. */
export interface Protocol {
  /** Appended to the base URL. */
  readonly path: string;
  headers(apiKey: string | undefined): Record<string, string>;
  /** The body of a streamed request. Throws `Inexpressible` rather than leave something out. */
  write(request: ModelRequest, settings: Settings): Json;
  read(answer: Answer): Reader;
}

/** Reads one reply into an `Answer`. Its methods throw an `AttemptError` for an error that the provider reports. */
export interface Reader {
  /** One parsed event of a stream. */
  event(event: Json): void;
  /** The stream is over: the body ended, or said `[DONE]`. */
  end?(): void;
  /** An unstreamed reply. */
  whole(body: Json): void;
}

/** The request holds something that this candidate cannot be sent. The message names it. */
export class Inexpressible extends Error {
  override readonly name = "Inexpressible";
}
