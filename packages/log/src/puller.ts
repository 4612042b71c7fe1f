import { once } from "node:events";
import { createInbox, type Msg, nanos, type Subscription } from "@nats-io/transport-node";
import type { Nats } from "./streams.ts";

/** A paused process keeps receiving items through its open pull, so pulls must be short. */
const EXPIRES_MS = 1000;
const SHORTEST_MS = 100;
/** A pull that a server restart or an election has lost gets no answer at all. */
const LOST_MS = EXPIRES_MS + 500;
const EXPIRED = 408;

/**
 * Asks a consumer for messages, one pull after another on one subscription. The client's `fetch` sets up a
 * subscription, heartbeats and iterators for each pull, which was most of what an idle service cost.
 */
export class Puller {
  readonly #nats: Nats;
  readonly #subject: string;
  readonly #inbox = createInbox();
  readonly #subscription: Subscription;
  #pulls = 0;
  #open: { readonly reply: string; left: number; end(refusal?: string): void } | undefined;

  constructor(nats: Nats, stream: string, consumer: string, onMessage: (message: Msg) => void) {
    this.#nats = nats;
    this.#subject = `$JS.API.CONSUMER.MSG.NEXT.${stream}.${consumer}`;
    this.#subscription = nats.connection.subscribe(`${this.#inbox}.*`, {
      callback: (error, message) => {
        const open = this.#open;
        if (error) open?.end(error.message);
        else if (message.reply) {
          onMessage(message);
          if (open && --open.left === 0) open.end();
        } else if (message.subject === open?.reply) {
          open.end(message.headers?.code === EXPIRED ? undefined : message.headers?.status);
        }
      },
    });
  }

  /** Resolves when `batch` messages have come or the pull is over, with the server's reason if it refused. */
  pull(batch: number): Promise<string | undefined> {
    const { connection, wire } = this.#nats;
    const reply = `${this.#inbox}.${this.#pulls++}`;
    return new Promise((resolve) => {
      const end = (refusal?: string) => {
        clearTimeout(lost);
        this.#open = undefined;
        resolve(refusal);
      };
      const lost = setTimeout(end, LOST_MS);
      this.#open = { reply, left: batch, end };
      // All pulls end on the clock's second, so that an idle server and its clients wake once for them.
      const expiresMs = EXPIRES_MS + SHORTEST_MS - ((Date.now() + SHORTEST_MS) % EXPIRES_MS);
      const body = JSON.stringify({ batch, expires: nanos(expiresMs) });
      wire.soon(() => connection.publish(this.#subject, body, { reply }));
    });
  }

  /** Messages that were already on their way still arrive before this resolves. */
  async close(): Promise<void> {
    const drained = this.#subscription.drain().catch(() => {});
    // A server that is gone confirms nothing.
    await Promise.race([drained, once(AbortSignal.timeout(LOST_MS), "abort")]);
    this.#open?.end();
  }
}

/** The reply subject says which delivery of which message this is. Its longer form has a domain and an account too. */
export function deliveryOf({ reply = "" }: Msg): { count: number; sequence: number } {
  const tokens = reply.split(".");
  const at = tokens.length === 9 ? 4 : 6;
  return { count: Number(tokens[at]), sequence: Number(tokens[at + 1]) };
}
