import { DiscardPolicy, JetStreamApiCodes } from "@nats-io/jetstream";
import { encode } from "@turnpike/contracts/codec";
import { StoredTimer } from "@turnpike/contracts/work";
import type { Versioned } from "./compare-and-set.ts";
import { ensureStream, hasCode, type Nats } from "./streams.ts";

export const TIMER_STREAM = "TIMERS_V2";
/** A timer's subject is this prefix, then its kind, its tenant and its id. */
export const TIMER_PREFIX = "tp.timer.";
/** Consumers are not told of a deletion, so it is announced on core NATS under this prefix and the timer's subject. */
export const REMOVED_PREFIX = "tp.removed.";

/** What the servers answer when the message that is to be deleted is already gone. */
const NOT_DELETED = [JetStreamApiCodes.NoMessageFound, 10043, 10057];

/** The stream that holds the timers, with one message on each timer's subject. */
export class TimerStore {
  readonly nats: Nats;

  private constructor(nats: Nats) {
    this.nats = nats;
  }

  static async open(nats: Nats): Promise<TimerStore> {
    const subjects = [`${TIMER_PREFIX}*.*.*`];
    await ensureStream(nats, { name: TIMER_STREAM, subjects, max_msgs_per_subject: 1, discard: DiscardPolicy.Old });
    return new TimerStore(nats);
  }

  /** Reads from the stream's leader. */
  async read(subject: string): Promise<Versioned<StoredTimer> | undefined> {
    const message = await this.nats.batching.read(TIMER_STREAM, { last_by_subj: subject });
    return message && { value: StoredTimer.decode(message.data), revision: message.sequence };
  }

  /** With a revision, this throws a conflict unless the stored timer still has that revision. */
  write(subject: string, timer: StoredTimer, revision?: number): Promise<number> {
    const options = revision === undefined ? {} : { expect: { lastSubjectSequence: revision } };
    return this.nats.batching.store(subject, encode(StoredTimer, timer), options);
  }

  /** Removes the subject's timer if `matches` accepts it, and says whether it did. Without a timer, it only reads. */
  async remove(subject: string, matches: (timer: StoredTimer) => boolean): Promise<boolean> {
    const { manager, connection } = this.nats;
    let stored = await this.read(subject);
    while (stored && matches(stored.value)) {
      const { revision } = stored;
      try {
        await manager.streams.deleteMessage(TIMER_STREAM, revision, false);
        connection.publish(REMOVED_PREFIX + subject, String(revision));
        return true;
      } catch (error) {
        if (!hasCode(error, ...NOT_DELETED)) throw error;
        // Another replica may have replaced or removed the timer since it was read.
        stored = await this.read(subject);
        if (stored?.revision === revision) throw error;
      }
    }
    return false;
  }
}
