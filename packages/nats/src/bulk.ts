import type { StoredMessage } from "./batching-client.ts";
import { MAX_BATCH_BYTES, MAX_BATCH_MESSAGES, SINGLES_AT_ONCE } from "./group-commit.ts";
import { enableGroupCommit, type Nats } from "./streams.ts";

type Message = Pick<StoredMessage, "subject" | "data">;

/** Loads many small messages, in order, into a stream that nothing else writes to. */
export class BulkWriter {
  readonly #nats: Nats;
  readonly #atOnce: number;
  readonly #waiting: Message[] = [];
  #bytes = 0;
  #storing: Promise<unknown> = Promise.resolve();

  private constructor(nats: Nats, atOnce: number) {
    this.#nats = nats;
    this.#atOnce = atOnce;
  }

  static async open(nats: Nats, stream: string): Promise<BulkWriter> {
    const sharesSyncs = await enableGroupCommit(nats, await nats.manager.streams.info(stream));
    return new BulkWriter(nats, sharesSyncs ? MAX_BATCH_MESSAGES : SINGLES_AT_ONCE);
  }

  /** Resolves when there is room for the next message. A failure is thrown by a later call. */
  async write(message: Message): Promise<void> {
    this.#bytes += message.data.length;
    if (this.#waiting.push(message) === this.#atOnce || this.#bytes > MAX_BATCH_BYTES) await this.#send();
  }

  /** Resolves when all that was written is stored. */
  async flush(): Promise<void> {
    await this.#send();
    await this.#storing;
  }

  async #send(): Promise<void> {
    await this.#storing;
    const messages = this.#waiting.splice(0);
    this.#storing = Promise.all(messages.map(({ subject, data }) => this.#nats.batching.store(subject, data, {})));
    this.#storing.catch(() => {});
    this.#bytes = 0;
  }
}
