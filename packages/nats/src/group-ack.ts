import type { Msg } from "@nats-io/transport-node";
import { isOnOneDisk, type Nats } from "./streams.ts";

export const [ACK, NAK, WORKING] = ["+ACK", "-NAK", "+WPI"].map((word) => Buffer.from(word));

/** A purge costs NATS about as much as this many acks. */
const WORTH_PURGING = 12;
/** The pause between rounds is this many times what the last purge took, because a purge holds up the queue's writes. */
const PAUSE_PER_PURGE_TIME = 16;
/** While an item that runs for long stays first in the queue, every later ack is remembered, up to this many. */
const MAX_REMEMBERED_ACKS = 100_000;

interface WaitingAck {
  readonly message: Msg;
  /** It has already waited for one round. */
  isOverdue: boolean;
}

/**
 * Removes a worker's finished items from their queue. A single NATS server syncs the removal of each acked item by
 * itself. So acks wait for a moment, and if the queue then starts with a run of items that this worker has finished, one
 * purge removes them all. The other items are acked: those behind an item that is still running or went to another replica.
 */
export class GroupAck {
  readonly #nats: Nats;
  readonly #stream: string;
  readonly #generation: number;
  readonly #waiting = new Map<number, WaitingAck>();
  /** The sequences of items whose acks have been sent, but which NATS may not have removed yet. */
  readonly #acked = new Set<number>();
  #firstSequence = 0;
  #lastPurgeMs = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(nats: Nats, stream: string, generation: number) {
    this.#nats = nats;
    this.#stream = stream;
    this.#generation = generation;
  }

  /** Removes the item within about half of the lease. */
  add(sequence: number, message: Msg): void {
    this.#waiting.set(sequence, { message, isOverdue: false });
    this.#scheduleRound();
  }

  /** Takes note of an item that the caller has acked itself, so that it does not end a run. */
  noteAcked(sequence: number): void {
    this.#acked.add(sequence);
    this.#scheduleRound();
  }

  /**
   * Call this for each delivery. After a stall, NATS delivers items again that are finished but not yet removed. Such an
   * item is acked here, and the result is true.
   */
  absorb(sequence: number, count: number, message: Msg): boolean {
    const wasFinished = this.#waiting.delete(sequence) || this.#acked.delete(sequence);
    // A first delivery is always a new item, even if NATS has lost its data and uses the sequence again.
    if (!wasFinished || count === 1 || message.data.length === 0) return false;
    this.#send(sequence, message);
    return true;
  }

  /** Sends every ack that is waiting. */
  flush(): void {
    for (const [sequence, { message }] of this.#waiting) this.#send(sequence, message);
  }

  #scheduleRound(): void {
    const { leaseMs } = this.#nats;
    const pauseMs = Math.min(leaseMs / 4, Math.max(leaseMs / 16, PAUSE_PER_PURGE_TIME * this.#lastPurgeMs));
    this.#timer ??= setTimeout(() => void this.#runRound(), pauseMs).unref();
  }

  async #runRound(): Promise<void> {
    // A request that NATS does not answer must not hold the acks back for longer than their leases last.
    const giveUp = setInterval(() => this.flush(), this.#nats.leaseMs / 4).unref();
    const mayPurge = this.#waiting.size >= WORTH_PURGING && (await this.#purgeFinished().catch(() => false));
    clearInterval(giveUp);
    if (!mayPurge || this.#acked.size > MAX_REMEMBERED_ACKS) this.#acked.clear();
    for (const [sequence, ack] of this.#waiting) {
      if (ack.isOverdue || !mayPurge) this.#send(sequence, ack.message);
      else {
        ack.isOverdue = true;
        this.#nats.batching.soon(() => ack.message.respond(WORKING));
      }
    }
    this.#timer = undefined;
    if (this.#waiting.size + this.#acked.size > 0) this.#scheduleRound();
  }

  /** Purges the run of finished items at the start of the queue, if it is long. Returns false if purging is of no use. */
  async #purgeFinished(): Promise<boolean> {
    const { streams } = this.#nats.manager;
    const info = await streams.info(this.#stream);
    const { config, state } = info;
    // A queue that has been created again has other items under the same sequences.
    if (!isOnOneDisk(this.#nats, info) || Number(config.metadata?.generation) !== this.#generation) return false;
    this.#forgetBefore(state.first_seq);
    let end = state.first_seq;
    while (this.#waiting.has(end) || this.#acked.has(end)) end++;
    // The run's last item stays. NATS treats a purge of a whole stream differently, and in some versions that can also
    // remove an item that is being stored at that moment.
    const last = end - 1;
    if (last - state.first_seq < WORTH_PURGING) return true;
    const start = performance.now();
    await streams.purge(this.#stream, { seq: last });
    this.#lastPurgeMs = performance.now() - start;
    this.#forgetBefore(last);
    return true;
  }

  #forgetBefore(firstSequence: number): void {
    if (firstSequence === this.#firstSequence) return;
    this.#firstSequence = firstSequence;
    for (const items of [this.#waiting, this.#acked]) {
      for (const sequence of items.keys()) if (sequence < firstSequence) items.delete(sequence);
    }
  }

  #send(sequence: number, message: Msg): void {
    this.#waiting.delete(sequence);
    this.#acked.add(sequence);
    this.#nats.batching.soon(() => message.respond(ACK));
  }
}
