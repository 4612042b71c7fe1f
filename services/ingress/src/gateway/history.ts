import { createHash, type Hash } from "node:crypto";
import { type Message, Role } from "@turnpike/contracts/message";
import { textOf } from "@turnpike/contracts/parts";

/** A conversation and its digests. It is hashed at most once, and only as far as somebody asks. */
export class History {
  readonly messages: readonly Message[];
  /** How many messages there are up to the end of the last answer. */
  readonly answered: number;
  #hash: Hash | undefined;
  #hashed = 0;
  #ofAnswered: string | undefined;
  #ofAll: string | undefined;

  constructor(messages: readonly Message[]) {
    this.messages = messages;
    this.answered = messages.findLastIndex(({ role }) => role === Role.ASSISTANT) + 1;
  }

  /** What came after the last answer. */
  get tail(): readonly Message[] {
    return this.messages.slice(this.answered);
  }

  digestOfAnswered(): string {
    this.#ofAnswered ??= finish(this.#upTo(this.answered).copy());
    return this.#ofAnswered;
  }

  digestOfAll(): string {
    this.#ofAll ??= finish(this.#whole().copy());
    return this.#ofAll;
  }

  /** Equals `digestOfAnswered` of the request that continues this one. */
  digestWith(answer: Message): string {
    return finish(feed(this.#whole().copy(), answer));
  }

  #whole(): Hash {
    if (this.answered > 0) this.digestOfAnswered();
    return this.#upTo(this.messages.length);
  }

  #upTo(length: number): Hash {
    this.#hash ??= createHash("sha256");
    for (const message of this.messages.slice(this.#hashed, length)) feed(this.#hash, message);
    this.#hashed = length;
    return this.#hash;
  }
}

export function digestOf(message: Message): string {
  return finish(feed(createHash("sha256"), message));
}

/**
 * Takes in only what clients send back unchanged. They move cache markers, drop reasoning, join and trim texts, write
 * arguments their own way, and shorten old tool results.
 */
function feed(hash: Hash, { role, parts }: Message): Hash {
  const text = textOf(parts).trim();
  let frame = `${role} ${text.length}`;
  for (const { kind } of parts) {
    if (kind?.$case === "toolCall") frame += ` ${kind.value.id} ${kind.value.name}`;
    else if (kind?.$case === "toolResult") frame += ` ${kind.value.callId}`;
    else if (kind?.$case === "media") hash.update(kind.value.source?.value ?? "");
  }
  return hash.update(`${frame}\n`).update(text);
}

function finish(hash: Hash): string {
  return hash.digest("base64url").slice(0, 22);
}
