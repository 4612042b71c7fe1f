import { once } from "node:events";
import { createInbox, type Msg, nanos, type Subscription } from "@nats-io/transport-node";
import type { Nats } from "./streams.ts";

export interface PullRequest {
  /** The most messages to take. */
  readonly batch: number;
  readonly maxBytes?: number | undefined;
  /** About how long the server may hold the pull open, in whole seconds. With zero it sends only what it has now. */
  readonly waitMs: number;
  /** Ends the pull once it has some messages and no more are stored, instead of waiting to fill the batch. */
  readonly endsEarly?: boolean;
}

/** Why a pull failed. It is not a failure if the batch is full, the time or bytes run out, or no messages are left. */
export type PullFailure = { readonly kind: "refused"; readonly reason: string } | { readonly kind: "unanswered" };

const SECOND_MS = 1000;
const SHORTEST_WAIT_MS = 100;
/**
 * A pull that is lost in a server restart or an election gets no answer, so it times out this long after its expiry.
 */
const GRACE_MS = 500;
/** The timeout of a pull that does not wait. A consumer's first pull may have to load a large block from the disk. */
const ANSWER_TIMEOUT_MS = 3000;
const CLOSE_TIMEOUT_MS = 1500;
const [NO_MESSAGES, EXPIRED] = [404, 408];

/**
 * Asks a consumer for messages, one pull after another on one subscription. The client's `fetch` sets up a
 * subscription, heartbeats and iterators for each pull, which costs an idle service more than all its other work.
 */
export class Puller {
  readonly #nats: Nats;
  readonly #subject: string;
  readonly #inbox = createInbox();
  readonly #subscription: Subscription;
  /** What has arrived behind a message that is not yet known to be synced, as a chain that keeps the order. */
  #behind: Promise<void> | undefined;
  #isClosed = false;
  #pulls = 0;
  #open: { readonly reply: string; left: number; end(failure?: PullFailure): void } | undefined;

  constructor(nats: Nats, stream: string, consumer: string, onMessage: (message: Msg) => void) {
    this.#nats = nats;
    this.#subject = `$JS.API.CONSUMER.MSG.NEXT.${stream}.${consumer}`;
    const receive = (message: Msg) => {
      const open = this.#open;
      if (message.reply) {
        onMessage(message);
        if (open && --open.left === 0) open.end();
      } else if (message.subject === open?.reply) open.end(failureOf(message));
    };
    this.#subscription = nats.connection.subscribe(`${this.#inbox}.*`, {
      callback: (error, message) => {
        if (error) return this.#open?.end({ kind: "refused", reason: error.message });
        const isDelivery = message.reply && message.headers;
        const synced = isDelivery && nats.batching.whenSynced(stream, deliveryOf(message).sequence, message.headers);
        if (synced || this.#behind) this.#receiveLater(synced || undefined, () => receive(message));
        else receive(message);
      },
    });
  }

  /** A message that may have been lost in a crash of NATS is dropped, as if its delivery had been. */
  #receiveLater(synced: Promise<void> | undefined, receive: () => void): void {
    const behind = (this.#behind ?? Promise.resolve())
      .then(() => synced)
      .then(
        () => this.#isClosed || receive(),
        () => this.#open?.end({ kind: "unanswered" }),
      )
      .then(() => {
        if (this.#behind === behind) this.#behind = undefined;
      });
    this.#behind = behind;
  }

  /** Resolves when the pull is over. The messages go to the listener as they arrive. */
  pull({ batch, maxBytes, waitMs, endsEarly }: PullRequest): Promise<PullFailure | undefined> {
    const { connection, batching } = this.#nats;
    const reply = `${this.#inbox}.${this.#pulls++}`;
    return new Promise((resolve) => {
      const end = (failure?: PullFailure) => {
        clearTimeout(timer);
        if (this.#open?.reply === reply) this.#open = undefined;
        resolve(failure);
      };
      const timer = setTimeout(end, waitMs ? waitMs + GRACE_MS : ANSWER_TIMEOUT_MS, { kind: "unanswered" });
      this.#open = { reply, left: batch, end };
      // Every pull expires on a whole second of the clock, so that an idle server and its clients wake once for all.
      const expiresMs = waitMs && waitMs + SHORTEST_WAIT_MS - ((Date.now() + SHORTEST_WAIT_MS) % SECOND_MS);
      const body = JSON.stringify({ batch, max_bytes: maxBytes, expires: nanos(expiresMs), no_wait: endsEarly });
      batching.soon(() => connection.publish(this.#subject, body, { reply }));
    });
  }

  /** Stops listening. Messages that were already on their way still arrive before this resolves. */
  async drain(): Promise<void> {
    const drained = this.#subscription
      .drain()
      .catch(() => {})
      .then(() => this.#behind);
    // An unreachable server never confirms the drain, so the wait has a timeout.
    await Promise.race([drained, once(AbortSignal.timeout(CLOSE_TIMEOUT_MS), "abort")]);
    this.#open?.end();
  }

  /** Stops listening at once. Messages that are on their way are dropped. */
  close(): void {
    this.#isClosed = true;
    this.#subscription.unsubscribe();
    this.#open?.end();
  }
}

function failureOf({ headers }: Msg): PullFailure | undefined {
  const { code, status = "" } = headers ?? {};
  const hasEndedWell = code === NO_MESSAGES || code === EXPIRED || status.includes("Exceeds MaxBytes");
  return hasEndedWell ? undefined : { kind: "refused", reason: status };
}

export interface DeliveryInfo {
  /** 1 the first time that this message is handed out. */
  readonly count: number;
  /** The message's sequence in its stream. */
  readonly sequence: number;
  /** How many deliveries its consumer has made, including this one. */
  readonly consumerSequence: number;
}

/** Reads `$JS.ACK.[<domain>.<account>.]<stream>.<consumer>.<count>.<sequence>.<consumer sequence>.<time>.<pending>`. */
export function deliveryOf({ reply = "" }: Msg): DeliveryInfo {
  const tokens = reply.split(".");
  const at = tokens.length === 9 ? 4 : 6;
  return { count: Number(tokens[at]), sequence: Number(tokens[at + 1]), consumerSequence: Number(tokens[at + 2]) };
}
