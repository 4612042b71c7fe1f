import type { Msg, NatsConnection, Subscription } from "@nats-io/transport-node";
import { CATCH_UP_SUBJECT } from "@turnpike/projections/store";
import type { CatchUpTarget } from "./read-ahead.ts";

/** Lets commits accumulate between batches, unless a reader is waiting for them. */
export class BatchThrottle implements Disposable {
  readonly #subscription: Subscription;
  readonly #signal: AbortSignal;
  #waiting: Msg[] = [];
  #wake = () => {};

  constructor(connection: NatsConnection, signal: AbortSignal) {
    this.#signal = signal;
    signal.addEventListener("abort", () => this.#wake());
    this.#subscription = connection.subscribe(CATCH_UP_SUBJECT, {
      callback: (error, request) => {
        if (error) return;
        this.#waiting.push(request);
        this.#wake();
      },
    });
  }

  /** Does the work, then answers the readers that had asked before it began. The work is told what they wait for. */
  async serve<Result>(work: (wanted: CatchUpTarget[]) => Promise<Result>): Promise<Result> {
    const served = this.#waiting.splice(0);
    const result = await work(served.flatMap(wantedBy));
    for (const request of served) request.respond();
    return result;
  }

  async rest(durationMs: number): Promise<void> {
    if (this.#waiting.length > 0 || this.#signal.aborted) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, durationMs);
    this.#wake = resolve;
    await promise;
    clearTimeout(timer);
  }

  [Symbol.dispose](): void {
    this.#subscription.unsubscribe();
  }
}

function wantedBy(request: Msg): CatchUpTarget[] {
  const [, key, sequence] = /^([\w-]+\.(?:[\w-]+|\*)) (\d+)$/.exec(request.string()) ?? [];
  return key ? [{ key, sequence: Number(sequence) }] : [];
}
