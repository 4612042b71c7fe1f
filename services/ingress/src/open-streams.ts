import type { ApiMethod, ApiService } from "@turnpike/api";
import { TurnpikeError } from "@turnpike/contracts/error";
import { InFlight } from "@turnpike/nats";

/**
 * At shutdown, a stream that ends by itself, such as Chat, gets this long to finish. Most answers then need no
 * resuming.
 */
const FINISH_MS = 5000;

/**
 * Tracks the API's open streams, so that they can be ended at shutdown. Their callers can resume on another replica.
 */
export class OpenStreams {
  /** For each stream, the function that ends it and its grace period at shutdown. */
  readonly #open = new InFlight<number, { end(): void; graceMs: number }>();
  #opened = 0;
  #draining = false;

  /** Wraps a service so that its streams are tracked and `drain` can end them. */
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

  /** Runs a stream and tracks it. `open` must end the stream when the signal that it is given aborts. */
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
