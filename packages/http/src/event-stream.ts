import type { ServerResponse } from "node:http";

/** The interval for keep-alives. It is well below the minute after which load balancers close a silent connection. */
export const SILENCE_MS = 15_000;

/**
 * A response of server-sent events. The headers are held back until the first text, so that an early failure can still
 * set the HTTP status. During a silence, `keepAlive` is sent (with the headers, if need be), so that proxies do not
 * time out.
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

  /**
   * Sets the headers, which Node sends with the first text. If that text is also the last, Node sends a content length
   * instead of using chunked encoding.
   */
  #opened(): ServerResponse {
    if (this.#response.headersSent) return this.#response;
    return this.#response
      .setHeader("content-type", "text/event-stream")
      .setHeader("cache-control", "no-cache")
      .setHeader("x-accel-buffering", "no");
  }
}
