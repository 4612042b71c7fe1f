import { TurnpikeError } from "@turnpike/contracts/error";
import { Lanes } from "@turnpike/contracts/lanes";
import { type Slot, Slots, type Task, TaskState } from "@turnpike/contracts/task";
import { type Bus, isConflict } from "@turnpike/log";
import type { TaskReader } from "./reader.ts";

/** A slot whose turn is nowhere to be seen after this long was taken by a process that then died. */
const UNSEEN_MS = 60_000;

/**
 * Caps a worker's running tasks over all replicas. A slot is never handed back: when none is free, the log says which
 * turns have ended. So no crash can leak one, and whoever has seen a task end can count on its slot.
 */
export class WorkerSlots {
  readonly #bus: Bus;
  readonly #reader: TaskReader;
  /** This replica's takers go one at a time, so that they do not spoil each other's writes. */
  readonly #takers = new Lanes();
  #store: Awaited<ReturnType<Bus["keyValue"]>> | undefined;

  constructor(bus: Bus, reader: TaskReader) {
    this.#bus = bus;
    this.#reader = reader;
  }

  /** Returns the slot of the task's turn, which another request may have taken first. Throws if none is free. */
  take(tenant: string, task: Task, limit: number): Promise<Slot> {
    const key = `${tenant}.${task.worker}`;
    return this.#takers.run(key, () => this.#take(key, tenant, task, limit));
  }

  /** Every running task of the worker is among these. */
  async taskIds(tenant: string, worker: string): Promise<string[]> {
    const entry = await (await this.#open()).get(`${tenant}.${worker}`);
    return slotsIn(entry).map(({ taskId }) => taskId);
  }

  async #open() {
    this.#store ??= await this.#bus.keyValue("TASK_SLOTS", 0);
    return this.#store;
  }

  async #take(key: string, tenant: string, { id, worker, turn, fingerprint }: Task, limit: number): Promise<Slot> {
    const store = await this.#open();
    for (;;) {
      const entry = await store.get(key);
      const slots = slotsIn(entry);
      const first = slots.find((slot) => slot.taskId === id && slot.turn === turn);
      if (first && first.fingerprint !== fingerprint) return first;
      const others = slots.filter((slot) => slot !== first);
      const held = first || others.length < limit ? others : await this.#stillHeld(tenant, others);
      if (!first && held.length >= limit) {
        const message = `Worker "${worker}" is at its limit of ${limit} running tasks. Wait for one, or cancel one.`;
        throw new TurnpikeError("exhausted", "worker_busy", message);
      }
      const slot = { taskId: id, turn, fingerprint, takenMs: Date.now() };
      try {
        await store.put(key, Slots.encode({ slots: [...held, slot] }).finish(), {
          previousSeq: entry?.revision ?? 0,
        });
        return slot;
      } catch (error) {
        if (!isConflict(error)) throw error;
      }
    }
  }

  async #stillHeld(tenant: string, slots: readonly Slot[]): Promise<Slot[]> {
    const tasks = await Promise.all(slots.map(({ taskId }) => this.#reader.read({ tenant, sessionId: taskId })));
    return slots.filter(({ turn, takenMs }, index) => {
      const task = tasks[index];
      if (!task || task.turn < turn) return Date.now() < takenMs + UNSEEN_MS;
      return task.turn === turn && task.state === TaskState.RUNNING && Date.now() < task.deadlineMs + UNSEEN_MS;
    });
  }
}

function slotsIn(entry: { value: Uint8Array } | null): Slot[] {
  return entry ? Slots.decode(entry.value).slots : [];
}
