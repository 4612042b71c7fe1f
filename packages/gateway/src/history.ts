import { hash } from "node:crypto";
import { type Message, Role } from "@turnpike/contracts/message";
import { textOf } from "@turnpike/contracts/parts";

/** In a history, a longer text is known by its length and its two ends. */
const SKETCH_LENGTH = 256;

/** A conversation and its digests, which are made only when somebody asks. */
export class History {
  readonly messages: readonly Message[];
  /** How many messages there are up to the end of the last answer. */
  readonly answered: number;
  /** What came after the last answer. */
  readonly tail: readonly Message[];
  #sketch: string | undefined;
  #ofAnswered: string | undefined;
  #ofRequest: string | undefined;

  constructor(messages: readonly Message[]) {
    this.messages = messages;
    this.answered = messages.findLastIndex(({ role }) => role === Role.ASSISTANT) + 1;
    this.tail = messages.slice(this.answered);
  }

  digestOfAnswered(): string {
    this.#ofAnswered ??= digest(this.#sketchOfAnswered());
    return this.#ofAnswered;
  }

  /** Tells a retry from a request that says anything new. */
  digestOfRequest(): string {
    this.#ofRequest ??= digest(this.#sketchOfAnswered() + outline(this.tail, Infinity));
    return this.#ofRequest;
  }

  /** Equals `digestOfAnswered` of the request that continues this one. */
  digestWith(answer: Message): string {
    return digest(this.#sketchOfAnswered() + outline([...this.tail, answer], SKETCH_LENGTH));
  }

  #sketchOfAnswered(): string {
    this.#sketch ??= outline(this.messages.slice(0, this.answered), SKETCH_LENGTH);
    return this.#sketch;
  }
}

export function digestOf(message: Message): string {
  return digest(outline([message], Infinity));
}

/**
 * Takes in only what clients send back unchanged. They move cache markers, drop reasoning, join and trim texts, write
 * arguments their own way, and shorten old tool results.
 */
function outline(messages: readonly Message[], longest: number): string {
  let written = "";
  for (const { role, parts } of messages) {
    for (const { kind } of parts) {
      if (kind?.$case === "toolCall") written += `${kind.value.id} ${kind.value.name} `;
      else if (kind?.$case === "toolResult") written += `${kind.value.callId} `;
      else if (kind?.$case === "media") {
        const content = kind.value.source?.value ?? "";
        written += `${longest === Infinity ? digest(content) : content.length} `;
      }
    }
    const text = textOf(parts).trim();
    const shown = text.length > longest ? text.slice(0, longest / 2) + text.slice(-longest / 2) : text;
    written += `${role} ${text.length}\n${shown}`;
  }
  return written;
}

function digest(content: string | Uint8Array): string {
  return hash("sha256", content, "base64url").slice(0, 22);
}
