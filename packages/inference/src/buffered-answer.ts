import type { Part } from "@turnpike/contracts/message";
import { type CallResult, type Listener, type StreamEvent, splitPart } from "@turnpike/providers";

type Start = Parameters<Listener["onStart"]>[0];

/** Keeps a whole answer from a listener until the hooks have seen it. */
export class BufferedAnswer implements Listener {
  readonly waitsForEnd = true;
  readonly #listener: Listener;
  #start: Start | undefined;
  #events: readonly StreamEvent[] = [];
  #raw = "";

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  onStart(start: Start): void {
    this.#start = start;
  }

  onRead(events: readonly StreamEvent[], raw: string): void {
    this.#events = this.#events.concat(events);
    this.#raw += raw;
  }

  /** Gives the listener the answer as the provider sent it. */
  release(): void {
    if (!this.#start) return;
    this.#listener.onStart(this.#start);
    this.#listener.onRead(this.#events, this.#raw);
  }

  /** Gives the listener another answer. The provider's own text is dropped, since it holds what a hook removed. */
  replaceWith({ message, usage, finish }: CallResult & { ok: true }): void {
    if (this.#start) this.#start = { ...this.#start, passedThrough: false };
    this.#events = [...message.parts.flatMap(eventsOf), { type: "usage", usage }, { type: "finish", finish }];
    this.#raw = "";
    this.release();
  }
}

function eventsOf(part: Part): StreamEvent[] {
  const { empty, text } = splitPart(part);
  const deltas = text ? [{ type: "delta", text } as const] : [];
  return [{ type: "start", part: empty }, ...deltas, { type: "stop", part }];
}
