import { Nudge, TextDelta } from "@turnpike/contracts/work";
import { type Address, addressKey } from "./address.ts";
import type { Log, StoredCommit } from "./log.ts";
import type { Nats } from "./streams.ts";

export interface LiveListener {
  onDelta(delta: TextDelta): void;
  /** The commit is read on demand, because a large one is in the object store. */
  onCommit(read: () => Promise<StoredCommit>): void;
}

type Audience = "runners" | "executors";

/** News on core NATS. It is quick and may be dropped, so nothing relies on it alone. */
export class Live {
  readonly #nats: Nats;
  readonly #log: Log;

  constructor(nats: Nats, log: Log) {
    this.#nats = nats;
    this.#log = log;
  }

  sendDelta(address: Address, delta: TextDelta): void {
    this.#nats.connection.publish(`tp.live.${addressKey(address)}`, TextDelta.encode(delta).finish());
  }

  /** Listens to a session's text and commits, in the order of their arrival. Returns the way to stop. */
  listen(address: Address, listener: LiveListener): () => void {
    const subscription = this.#nats.connection.subscribe(`tp.live.${addressKey(address)}`, {
      callback: (error, message) => {
        if (error) return;
        // Only the commits that the server republishes have headers.
        const sequence = Number(message.headers?.get("Nats-Sequence") ?? 0);
        if (sequence === 0) listener.onDelta(TextDelta.decode(message.data));
        else listener.onCommit(async () => ({ sequence, commit: await this.#log.decode(message.subject, message) }));
      },
    });
    return () => subscription.unsubscribe();
  }

  nudge(audience: Audience, nudge: Nudge): void {
    this.#nats.connection.publish(`tp.nudge.${audience}`, Nudge.encode(nudge).finish());
  }

  onNudge(audience: Audience, listener: (nudge: Nudge) => void): () => void {
    const subscription = this.#nats.connection.subscribe(`tp.nudge.${audience}`, {
      callback: (error, message) => {
        if (!error) listener(Nudge.decode(message.data));
      },
    });
    return () => subscription.unsubscribe();
  }
}
