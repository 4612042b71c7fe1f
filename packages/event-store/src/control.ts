import { type Codec, encode } from "@turnpike/contracts/codec";
import type { VersionedStore } from "@turnpike/nats";
import { checkFormat, ensureStream, isConflict, type Nats, retryDuringOutage } from "@turnpike/nats";

const STREAM = "CONTROL";

/** One kind of control event, such as changes to plans. Each key, such as a plan's name, has its own subject. */
export interface Topic<Event extends { format: number }> {
  readonly name: string;
  readonly codec: Codec<Event>;
}

export interface ControlSubscription {
  /** Resolves once the listener has received every event that is stored now. */
  catchUp(): Promise<void>;
  stop(): Promise<void>;
}

/** The CONTROL stream, which holds small, rare events that every replica folds into memory. */
export class Control {
  readonly #nats: Nats;

  private constructor(nats: Nats) {
    this.#nats = nats;
  }

  static async open(nats: Nats): Promise<Control> {
    await ensureStream(nats, { name: STREAM, subjects: ["tp.control.*.*"] });
    return new Control(nats);
  }

  /**
   * Appends an event and returns its sequence. If `previous` is given, it must be the sequence of the key's newest
   * event, or zero if the key has none. Otherwise nothing is written, and the result is undefined.
   */
  async append<Event extends { format: number }>(
    topic: Topic<Event>,
    key: string,
    event: Event,
    previous?: number,
  ): Promise<number | undefined> {
    const subject = subjectOf(topic, key);
    const options = previous === undefined ? {} : { expect: { lastSubjectSequence: previous } };
    try {
      return (await this.#nats.client.publish(subject, encode(topic.codec, event), options)).seq;
    } catch (error) {
      if (isConflict(error)) return undefined;
      throw error;
    }
  }

  /** The key's newest event, read from the leader. */
  async last<Event extends { format: number }>(
    topic: Topic<Event>,
    key: string,
  ): Promise<{ event: Event; sequence: number } | undefined> {
    const message = await this.#nats.manager.streams.getMessage(STREAM, { last_by_subj: subjectOf(topic, key) });
    return message ? { event: decode(topic, message.data), sequence: message.seq } : undefined;
  }

  /** One key, for `compareAndSet`. Its value is the key's newest event, and a write appends another. */
  entry<Event extends { format: number }>(topic: Topic<Event>, key: string): VersionedStore<Event | undefined, Event> {
    return {
      read: async () => {
        const last = await this.last(topic, key);
        return { value: last?.event, revision: last?.sequence ?? 0 };
      },
      write: (event, revision) => this.append(topic, key, event, revision),
    };
  }

  /**
   * Passes the events of a topic, or of one of its keys, to the listener in order. Resolves when the listener has
   * received those that are already stored.
   */
  async follow<Event extends { format: number }>(
    topic: Topic<Event>,
    listener: (event: Event, sequence: number) => void,
    onError: (error: unknown) => void,
    key?: string,
  ): Promise<ControlSubscription> {
    const { client, manager } = this.#nats;
    const subjects = subjectOf(topic, key);
    let seen = 0;
    let progress = Promise.withResolvers<void>();
    const consumer = await retryDuringOutage(() => client.consumers.get(STREAM, { filter_subjects: [subjects] }));
    const messages = await consumer.consume({
      // Pulls are kept short so that the client soon notices when a server restart has lost its consumer.
      expires: 15_000,
      idle_heartbeat: 3000,
      callback: (message) => {
        try {
          listener(decode(topic, message.data), message.seq);
        } catch (error) {
          onError(error);
        }
        seen = message.seq;
        progress.resolve();
        progress = Promise.withResolvers();
      },
    });
    const catchUp = async () => {
      const newest = await manager.streams.getMessage(STREAM, { last_by_subj: subjects });
      while (seen < (newest?.seq ?? 0)) await progress.promise;
    };
    await retryDuringOutage(catchUp);
    return { catchUp, stop: async () => void (await messages.close()) };
  }
}

/** Without a key, this returns a wildcard that matches every key of the topic. */
function subjectOf({ name }: { name: string }, key: string | undefined): string {
  return `tp.control.${name}.${key === undefined ? "*" : Buffer.from(key).toString("base64url")}`;
}

function decode<Event extends { format: number }>(topic: Topic<Event>, data: Uint8Array): Event {
  const event = topic.codec.decode(data);
  checkFormat(event.format, `An event of ${topic.name}`);
  return event;
}
