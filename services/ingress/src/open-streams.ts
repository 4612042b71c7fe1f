import type { ApiMethod, ApiService } from "@turnpike/api";
import { TurnpikeError } from "@turnpike/contracts/error";
import { InFlight } from "@turnpike/nats";

/** A stream that ends by itself, such as Chat, gets this long to do so. Most answers then need no resuming. */
const FINISH_MS = 5000;

/** The API's streams. When ingress stops they are ended, because their callers can resume on another replica. */
export class OpenStreams {
  /** How to end each, and how long it may go on first. */
  readonly #open = new InFlight<number, { end(): void; graceMs: number }>();
  #opened = 0;
  #draining = false;

  /** The same service, with its streams among those that `drain` ends. */
  include({ definition, methods }: ApiService): ApiService {
    const included = ({ name, handle }: ApiMethod): ApiMethod["handle"] => {
      const graceMs = /^(Watch|Follow)/.test(name) ? 0 : FINISH_MS;
      return (request, call) =>
        this.run(call.signal, graceMs, (signal) => handle(request, { ...call, signal }) as AsyncIterable<unknown>);
    };
    return {
      definition,
      methods: methods.map((one) => (one.responseStream ? { ...one, handle: included(one) } : one)),
    };
  }

  /** `open` must end its stream when its signal aborts. */
  async *run<Message>(
    callerLeft: AbortSignal,
    graceMs: number,
    open: (signal: AbortSignal) => AsyncIterable<Message>,
  ): AsyncGenerator<Message> {
    const ended = new AbortController();
    const end = () => ended.abort();
    const wasDrained = () => ended.signal.aborted && !callerLeft.aborted;
    if (callerLeft.aborted) end();
    callerLeft.addEventListener("abort", end);
    const id = this.#opened++;
    this.#open.set(id, { end, graceMs });
    if (this.#draining) setTimeout(end, graceMs).unref();
    try {
      yield* open(ended.signal);
    } catch (error) {
      if (!wasDrained()) throw error;
    } finally {
      this.#open.delete(id);
      callerLeft.removeEventListener("abort", end);
    }
    if (!wasDrained()) return;
    const message = "This replica is stopping, and the work goes on. Watch again from the last cursor.";
    throw new TurnpikeError("unavailable", "draining", message);
  }

  drain(): void {
    this.#draining = true;
    for (const [, { end, graceMs }] of this.#open) setTimeout(end, graceMs).unref();
  }
}
