import type { Msg, Subscription } from "@nats-io/transport-node";
import { encode } from "@turnpike/contracts/codec";
import { Notification, TextDelta } from "@turnpike/contracts/work";
import type { Nats } from "@turnpike/nats";
import { type Address, addressKey } from "@turnpike/nats";
import { LOG_STREAM, type Log, type StoredCommit } from "./log.ts";

export interface LiveListener {
  onDelta(delta: TextDelta): void;
  /** The commit is read on demand, because a large one is in the object store. */
  onCommit(read: () => Promise<StoredCommit>): void;
}

type Audience = "runners" | "executors" | "gateways" | "routers" | "evaluators" | "converters";

/**
 * Live text, commits and notifications, sent over core NATS. Delivery is fast but a message may be dropped, so nothing
 * may rely on it alone.
 */
export class Live {
  readonly #nats: Nats;
  readonly #log: Log;

  constructor(nats: Nats, log: Log) {
    this.#nats = nats;
    this.#log = log;
  }

  sendDelta(address: Address, delta: TextDelta): void {
    this.#publish(`tp.live.${addressKey(address)}`, encode(TextDelta, delta));
  }

  /** Listens to a session's text and commits, in the order of their arrival. Returns a function that unsubscribes. */
  listen(address: Address, listener: LiveListener): () => void {
    const { connection, batching } = this.#nats;
    const subject = `tp.live.${addressKey(address)}`;
    const callback = (error: Error | null, message: Msg) => {
      if (error) return;
      // Only the commits that the server republishes have headers.
      const sequence = Number(message.headers?.get("Nats-Sequence") ?? 0);
      if (sequence === 0) listening?.onDelta(TextDelta.decode(message.data));
      else listening?.onCommit(() => this.#readCommit(subject, sequence, message));
    };
    // The client keeps its subscriptions in a Map, which can keep a deleted one alive (see `InFlight`). Clearing this
    // variable lets the listener be garbage-collected anyway.
    let listening: LiveListener | undefined = listener;
    let subscription: Subscription | undefined;
    batching.soon(() => {
      subscription = connection.subscribe(subject, { callback });
    });
    return () => {
      listening = undefined;
      batching.soon(() => subscription?.unsubscribe());
    };
  }

  notify(audience: Audience, notification: Notification): void {
    this.#publish(`tp.nudge.${audience}`, encode(Notification, notification));
  }

  onNotification(audience: Audience, listener: (notification: Notification) => void): () => void {
    const subscription = this.#nats.connection.subscribe(`tp.nudge.${audience}`, {
      callback: (error, message) => {
        if (!error) listener(Notification.decode(message.data));
      },
    });
    return () => subscription.unsubscribe();
  }

  async #readCommit(subject: string, sequence: number, message: Msg): Promise<StoredCommit> {
    const synced = this.#nats.batching.whenSynced(LOG_STREAM, sequence, message.headers);
    if (synced) await synced;
    return { sequence, commit: await this.#log.decode(subject, message) };
  }

  #publish(subject: string, body: Uint8Array): void {
    const { connection, batching } = this.#nats;
    // A message that is too large to send is dropped. Listeners have to cope with dropped messages in any case.
    if (body.length < (connection.info?.max_payload ?? 0)) batching.soon(() => connection.publish(subject, body));
  }
}
