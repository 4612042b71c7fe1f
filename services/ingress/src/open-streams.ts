import type { ApiMethod, ApiService } from "@turnpike/api";
import { TurnpikeError } from "@turnpike/contracts/error";
import { InFlight } from "@turnpike/nats";

/**
 * At shutdown, a stream that ends by itself, such as Chat, gets this long to finish. Most answers then need no
 * resuming.
 */
const FINISH_MS = 5000;
/** A stream's credential is checked before each message, and also this often, so that a quiet stream ends too. */
const CHECK_EVERY_MS = 1000;

/**
 * Tracks the API's open streams, so that they can be ended when their credentials do, and at shutdown. Their callers
 * can then resume on another replica.
 */
export class OpenStreams {
  /** For each stream, the function that ends it, its grace period at shutdown, and the check of its credential. */
  readonly #open = new InFlight<number, { end(): void; graceMs: number; check: (() => void) | undefined }>();
  #checking: NodeJS.Timeout | undefined;
  #opened = 0;
  #draining = false;

  /** Wraps a service so that its streams are tracked and `drain` can end them. */
  include({ definition, methods }: ApiService): ApiService {
    const included = ({ name, handle }: ApiMethod): ApiMethod["handle"] => {
      const graceMs = /^(Watch|Follow)/.test(name) ? 0 : FINISH_MS;
      return (request, call) => {
        const open = (signal: AbortSignal) => handle(request, { ...call, signal }) as AsyncIterable<unknown>;
        return this.run(call.signal, graceMs, open, call.caller.requireValid);
      };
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
    requireValid?: () => void,
  ): AsyncGenerator<Message> {
    const ended = new AbortController();
    const end = () => ended.abort();
    const wasDrained = () => ended.signal.aborted && !callerLeft.aborted;
    if (callerLeft.aborted) end();
    callerLeft.addEventListener("abort", end);
    const id = this.#opened++;
    let refusal: unknown;
    const check =
      requireValid &&
      (() => {
        try {
          requireValid();
        } catch (error) {
          refusal = error;
          end();
        }
      });
    this.#open.set(id, { end, graceMs, check });
    if (check) this.#checking ??= setTimeout(this.#checkAll, CHECK_EVERY_MS).unref();
    if (this.#draining) setTimeout(end, graceMs).unref();
    try {
      for await (const message of open(ended.signal)) {
        requireValid?.();
        yield message;
      }
    } catch (error) {
      if (!wasDrained()) throw error;
    } finally {
      this.#open.delete(id);
      callerLeft.removeEventListener("abort", end);
    }
    if (!wasDrained()) return;
    if (refusal) throw refusal;
    const message = "This replica is stopping, and the work goes on. Watch again from the last cursor.";
    throw new TurnpikeError("unavailable", "draining", message);
  }

  readonly #checkAll = (): void => {
    this.#checking = undefined;
    for (const [, { check }] of this.#open) {
      if (!check) continue;
      check();
      this.#checking ??= setTimeout(this.#checkAll, CHECK_EVERY_MS).unref();
    }
  };

  drain(): void {
    this.#draining = true;
    for (const [, { end, graceMs }] of this.#open) setTimeout(end, graceMs).unref();
  }
}
