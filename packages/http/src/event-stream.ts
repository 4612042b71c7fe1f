import type { ServerResponse } from "node:http";

/** Well inside the minute after which load balancers close a silent connection. */
export const SILENCE_MS = 15_000;

/**
 * A response of server-sent events. Its headers wait for the first text, so that an early failure still gets its HTTP
 * status, but not for longer than a proxy would: a silence is filled with `keepAlive`.
 */
export class EventStream implements Disposable {
  readonly #response: ServerResponse;
  readonly #timer: NodeJS.Timeout;
  #silent = true;

  constructor(response: ServerResponse, keepAlive: string) {
    this.#response = response;
    this.#timer = setInterval(() => {
      if (this.#silent && !response.writableNeedDrain) this.send(keepAlive);
      this.#silent = true;
    }, SILENCE_MS);
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }

  /** False when the client is slow to read. The response then emits "drain" once it has caught up. */
  send(text: string): boolean {
    if (text === "") return true;
    this.#silent = false;
    return this.#opened().write(text);
  }

  end(text: string): void {
    clearInterval(this.#timer);
    this.#opened().end(text);
  }

  /** Node sends the headers with the first text. If that is also the last, it gives a length and frames no chunks. */
  #opened(): ServerResponse {
    if (this.#response.headersSent) return this.#response;
    return this.#response
      .setHeader("content-type", "text/event-stream")
      .setHeader("cache-control", "no-cache")
      .setHeader("x-accel-buffering", "no");
  }
}
