import { type Codec, encode } from "@turnpike/contracts/codec";
import { type ControlMessage, ControlSnapshot } from "@turnpike/contracts/control";
import type { Address, VersionedStore } from "@turnpike/nats";
import {
  checkFormat,
  ensureStream,
  isConflict,
  isOutage,
  type Nats,
  readNewest,
  retryDuringOutage,
  scan,
  shred,
} from "@turnpike/nats";
import type { Snapshots } from "./snapshots.ts";

const STREAM = "CONTROL";
/** A replica that starts reads a topic's snapshot, and at most about this many events after it. */
const SNAPSHOT_EVERY = 256;

/** One kind of control event, such as changes to plans. Each key, such as a plan's name, has its own subject. */
export interface Topic<Event extends { format: number }> {
  readonly name: string;
  readonly codec: Codec<Event>;
}

/** A topic that replicas fold into memory. */
export interface FollowedTopic<Event extends { format: number }> extends Topic<Event> {
  /** Of one key's events, oldest first, those that a replica which starts now needs. A snapshot keeps only these. */
  compact(events: readonly Event[]): readonly Event[];
  /** The same events in the same order, without the large parts that a replica reads with `at` when it needs them. */
  lighten?(events: readonly Event[]): readonly Event[];
}

export interface ControlSubscription {
  /** Resolves once the listener has received every event that is stored now. */
  catchUp(): Promise<void>;
  stop(): Promise<void>;
}

/** The CONTROL stream, which holds small, rare events that every replica folds into memory. */
export class Control {
  readonly #nats: Nats;
  readonly #snapshots: Snapshots;
  readonly #generation: number;

  private constructor(nats: Nats, snapshots: Snapshots, generation: number) {
    this.#nats = nats;
    this.#snapshots = snapshots;
    this.#generation = generation;
  }

  static async open(nats: Nats, snapshots: Promise<Snapshots>): Promise<Control> {
    const opening = ensureStream(nats, { name: STREAM, subjects: ["tp.control.*.*"] });
    return new Control(nats, ...(await Promise.all([snapshots, opening])));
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

  /** The event that a listener was given with this sequence. */
  async at<Event extends { format: number }>(topic: Topic<Event>, sequence: number): Promise<Event | undefined> {
    const message = await this.#nats.manager.streams.getMessage(STREAM, { seq: sequence });
    return message ? decode(topic, message.data) : undefined;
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

  /** The newest events of a topic, or of one of its keys, newest first. Older events add nothing to the cost. */
  async newest<Event extends { format: number }>(topic: Topic<Event>, limit: number, key?: string): Promise<Event[]> {
    return (await this.newestUpTo(topic, Infinity, limit, key)).map(({ event }) => event);
  }

  /** Like `newest`, for reading page by page: the events up to a sequence, each with its own. */
  async newestUpTo<Event extends { format: number }>(
    topic: Topic<Event>,
    upTo: number,
    limit: number,
    key?: string,
  ): Promise<{ event: Event; sequence: number }[]> {
    const messages = await readNewest(this.#nats, STREAM, subjectOf(topic, key), limit, upTo);
    return messages.map(({ data, sequence }) => ({ event: decode(topic, data), sequence }));
  }

  /** Deletes one event, which a later one must have made needless for every reader. */
  async remove(sequence: number): Promise<void> {
    await this.#nats.manager.streams.deleteMessage(STREAM, sequence, false);
  }

  /**
   * Overwrites a key's events up to a sequence, and the topic's snapshot. Followers are not told, so append an event for
   * them first.
   */
  async erase(topic: { name: string }, key: string, upTo = Infinity): Promise<void> {
    // The snapshot goes first, because a repeat after a crash finds the key only while it has events. It goes again at
    // the end, because a follower may have saved another meanwhile.
    await this.#snapshots.remove(addressOf(topic), shred);
    await shred(this.#nats, STREAM, subjectOf(topic, key), { upTo });
    await this.#snapshots.remove(addressOf(topic), shred);
  }

  /**
   * Passes a topic's events to the listener in order, and resolves when it has received those that are already stored.
   * Of the older ones, it gets only those that `compact` keeps.
   */
  async follow<Event extends { format: number }>(
    topic: FollowedTopic<Event>,
    listener: (event: Event, sequence: number) => void,
    onError: (error: unknown) => void,
  ): Promise<ControlSubscription> {
    const { client, manager } = this.#nats;
    const subjects = subjectOf(topic, undefined);
    const deliver = (data: Uint8Array, sequence: number) => {
      try {
        listener(decode(topic, data), sequence);
      } catch (error) {
        onError(error);
      }
    };
    const snapshot = await retryDuringOutage(() => this.#loadSnapshot(topic));
    for (const { data, sequence } of snapshot.messages) deliver(data, sequence);

    let seen = snapshot.sequence;
    let eventsSinceSnapshot = 0;
    let saving: Promise<void> | undefined;
    let progress = Promise.withResolvers<void>();
    const start = { filter_subjects: [subjects], opt_start_seq: seen + 1 };
    const consumer = await retryDuringOutage(() => client.consumers.get(STREAM, start));
    const messages = await consumer.consume({
      // Pulls are kept short so that the client soon notices when a server restart has lost its consumer.
      expires: 15_000,
      idle_heartbeat: 3000,
      callback: ({ data, seq, info }) => {
        deliver(data, seq);
        seen = seq;
        progress.resolve();
        progress = Promise.withResolvers();
        if (++eventsSinceSnapshot < SNAPSHOT_EVERY || info.pending > 0 || saving) return;
        eventsSinceSnapshot = 0;
        // Without a new snapshot, the next start only has more to read.
        saving = this.#saveSnapshot(topic, seq)
          .catch(() => {})
          .finally(() => (saving = undefined));
      },
    });
    const catchUp = async () => {
      const newest = await manager.streams.getMessage(STREAM, { last_by_subj: subjects });
      while (seen < (newest?.seq ?? 0)) await progress.promise;
    };
    const stop = async () => {
      await messages.close();
      // NATS may be away, so this does not wait. The server then removes the consumer later.
      consumer.delete().catch(() => {});
    };
    await retryDuringOutage(catchUp).catch(async (error: unknown) => {
      await stop();
      throw error;
    });
    return { catchUp, stop };
  }

  /** The topic's snapshot, or an empty one if it has none that can be used. */
  async #loadSnapshot(topic: { name: string }): Promise<ControlSnapshot> {
    const empty = ControlSnapshot.create({ generation: this.#generation });
    try {
      const snapshot = ControlSnapshot.decode((await this.#snapshots.load(addressOf(topic))) ?? new Uint8Array());
      return snapshot.generation === this.#generation ? snapshot : empty;
    } catch (error) {
      if (isOutage(error)) throw error;
      return empty;
    }
  }

  /** Adds the events up to a sequence to the topic's snapshot, unless another replica has done so. */
  async #saveSnapshot<Event extends { format: number }>(topic: FollowedTopic<Event>, upTo: number): Promise<void> {
    const earlier = await this.#loadSnapshot(topic);
    if (earlier.sequence >= upTo) return;
    const subjects = subjectOf(topic, undefined);
    const newer = await Array.fromAsync(scan(this.#nats, STREAM, earlier.sequence, upTo, { subjects }));
    // A leader that is cut off from its cluster lacks the newest events, and one of them may revoke a key.
    if (newer.at(-1)?.sequence !== upTo) return;
    const byKey = Map.groupBy<string, ControlMessage>([...earlier.messages, ...newer], ({ subject }) => subject);
    const messages = [...byKey.values()]
      .flatMap((ofKey) => compacted(topic, ofKey))
      .sort((one, other) => one.sequence - other.sequence);
    const snapshot = { generation: this.#generation, sequence: upTo, messages };
    await this.#snapshots.save(addressOf(topic), encode(ControlSnapshot, snapshot));
  }
}

/** The messages of one key that still matter. All stay if this release cannot read one, as when a newer one wrote it. */
function compacted<Event extends { format: number }>(
  topic: FollowedTopic<Event>,
  messages: readonly ControlMessage[],
): readonly ControlMessage[] {
  try {
    const byEvent = new Map(messages.map((message) => [decode(topic, message.data), message]));
    const kept = topic.compact([...byEvent.keys()]);
    const lighter = topic.lighten?.(kept);
    return kept.flatMap((event, at) => {
      const [message, light = event] = [byEvent.get(event), lighter?.[at]];
      if (!message) return [];
      return light === event ? message : { ...message, data: encode(topic.codec, light) };
    });
  } catch {
    return messages;
  }
}

/** Where a topic's snapshot is kept. No tenant's name starts with an underscore, so no caller can read it. */
function addressOf({ name }: { name: string }): Address {
  return { tenant: "_control", sessionId: name };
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
