import { AckPolicy, DeliverPolicy } from "@nats-io/jetstream";
import { createInbox, type Msg, nanos } from "@nats-io/transport-node";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { Commit } from "@turnpike/contracts/event";
import { addressKey, checkFormat, LOG_STREAM, type StoredCommit } from "@turnpike/log";
import type { ServiceContext } from "@turnpike/service";

const BATCH_COMMITS = 4000;
const BATCH_BYTES = 4 * 1024 * 1024;
const PULL_PATIENCE_MS = 3000;
const CONSUMER_LIFE_MS = 120_000;

export interface Batch {
  readonly commits: readonly StoredCommit[];
  readonly bytes: number;
  /** The cursor after it. */
  readonly sequence: number;
}

interface Consumer {
  readonly name: string;
  delivered: number;
  usedAt: number;
}

/** Reads the whole log in order, a bounded batch at a time. After an error it must not be used again. */
export class LogReader {
  readonly #context: ServiceContext;
  #sequence: number;
  #consumer: Consumer | undefined;
  /** Pulled, and left for the next batch because large commits filled this one. */
  #pulled: Msg[] = [];

  constructor(context: ServiceContext, after: number) {
    this.#context = context;
    this.#sequence = after;
  }

  /** `head` is a sequence that the log is known to have reached. */
  async next(head: number): Promise<Batch> {
    if (this.#pulled.length === 0) this.#pulled = await this.#pull();
    if (this.#pulled.length === 0 && (await this.#restIsDeleted())) this.#sequence = Math.max(this.#sequence, head);
    const commits: StoredCommit[] = [];
    let bytes = 0;
    let taken = 0;
    for (const message of this.#pulled) {
      if (bytes > BATCH_BYTES) break;
      taken++;
      const { sequence } = deliveryOf(message);
      const read = await this.#read(message, sequence);
      if (read) commits.push({ sequence, commit: read.commit });
      bytes += read?.bytes ?? 0;
      this.#sequence = sequence;
    }
    this.#pulled = this.#pulled.slice(taken);
    return { commits, bytes, sequence: this.#sequence };
  }

  /** A commit that can never be read is skipped. One that a later try or a newer release can read throws. */
  async #read(message: Msg, sequence: number): Promise<{ commit: Commit; bytes: number } | undefined> {
    const [, , tenant = "", sessionId = ""] = message.subject.split(".");
    const address = { tenant, sessionId };
    let body: Uint8Array | undefined;
    try {
      addressKey(address);
      body = await this.#context.bus.blobs.body(address, message);
      const commit = Object.assign(Commit.decode(body), address);
      checkFormat(commit.format, `Commit ${sequence}`);
      return { commit, bytes: body.length };
    } catch (error) {
      if (error instanceof TurnpikeError ? error.kind === "unavailable" : !body) throw error;
      this.#context.logger.error({ sequence, cause: describeError(error) }, "The projector skips an unreadable commit");
      return undefined;
    }
  }

  /** Asks the leader, because the consumer may be on a replica that is only behind. */
  async #restIsDeleted(): Promise<boolean> {
    const query = { seq: this.#sequence + 1, next_by_subj: "tp.log.>" };
    return !(await this.#context.bus.nats.manager.streams.getMessage(LOG_STREAM, query));
  }

  /** Takes what is stored now. The client's own `fetch` would wait a second for more. */
  async #pull(): Promise<Msg[]> {
    const { connection } = this.#context.bus.nats;
    const consumer = await this.#liveConsumer();
    const messages: Msg[] = [];
    const { promise, resolve, reject } = Promise.withResolvers<Msg[]>();
    const timer = setTimeout(() => reject(new Error("NATS stopped delivering the log.")), PULL_PATIENCE_MS);
    const reply = createInbox();
    const subscription = connection.subscribe(reply, {
      callback: (error, message) => {
        if (error) return reject(error);
        // A status ends the pull: nothing more is stored, the bytes are used up, or the consumer is gone.
        if (!message.reply) return message.headers?.code === 503 ? reject(lost()) : resolve(messages);
        if (deliveryOf(message).count !== ++consumer.delivered) return reject(lost());
        if (messages.push(message) === BATCH_COMMITS) resolve(messages);
        else if (messages.length % 64 === 1) timer.refresh();
      },
    });
    try {
      const request = { batch: BATCH_COMMITS, max_bytes: BATCH_BYTES, no_wait: true };
      connection.publish(`$JS.API.CONSUMER.MSG.NEXT.${LOG_STREAM}.${consumer.name}`, JSON.stringify(request), {
        reply,
      });
      return await promise;
    } finally {
      clearTimeout(timer);
      subscription.unsubscribe();
    }
  }

  /** The server forgets a consumer that is not used, so none is left behind. */
  async #liveConsumer(): Promise<Consumer> {
    if (!this.#consumer || Date.now() - this.#consumer.usedAt > CONSUMER_LIFE_MS / 2) {
      const { name } = await this.#context.bus.nats.manager.consumers.add(LOG_STREAM, {
        deliver_policy: DeliverPolicy.StartSequence,
        opt_start_seq: this.#sequence + 1,
        ack_policy: AckPolicy.None,
        mem_storage: true,
        num_replicas: 1,
        inactive_threshold: nanos(CONSUMER_LIFE_MS),
      });
      this.#consumer = { name, delivered: 0, usedAt: 0 };
    }
    this.#consumer.usedAt = Date.now();
    return this.#consumer;
  }
}

/** Reads `$JS.ACK.[<domain>.<account>.]<stream>.<consumer>.<deliveries>.<sequence>.<count>.<time>.<pending>`. */
function deliveryOf({ reply = "" }: Msg): { sequence: number; count: number } {
  const tokens = reply.split(".");
  const at = tokens.length === 9 ? 5 : 7;
  return { sequence: Number(tokens[at]), count: Number(tokens[at + 1]) };
}

function lost(): Error {
  return new Error("NATS lost the projector's place in the log.");
}
