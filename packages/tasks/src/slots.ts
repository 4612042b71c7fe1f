import { isInForce, KeyedMutex, lazy } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type Slot, Slots, type Task, TaskState } from "@turnpike/contracts/task";
import type { Bus } from "@turnpike/event-store";
import { compareAndSet, openEntries } from "@turnpike/nats";
import type { TaskReader } from "./reader.ts";

/** If a slot's turn has not appeared after this long, the process that took the slot is assumed to have died. */
const UNSEEN_MS = 60_000;

/**
 * Limits a worker's running tasks across all replicas. Slots are never released explicitly: when none is free, the log
 * is checked for turns that have ended. So a crash cannot leak a slot, and a slot is available as soon as its task is
 * seen to have ended.
 */
export class WorkerSlots {
  readonly #bus: Bus;
  readonly #reader: TaskReader;
  /** Serialises this replica's attempts to take a slot, so that their writes do not conflict. */
  readonly #takers = new KeyedMutex();
  readonly #entries = lazy(() => openEntries(this.#bus.nats, "TASK_SLOTS", 0, Slots));

  constructor(bus: Bus, reader: TaskReader) {
    this.#bus = bus;
    this.#reader = reader;
  }

  /** Returns the slot of the task's turn, which another request may have taken first. Throws if none is free. */
  take(tenant: string, task: Task, limit: number): Promise<Slot> {
    const key = `${tenant}.${task.worker}`;
    return this.#takers.run(key, () => this.#take(key, tenant, task, limit));
  }

  /**
   * The ids of the tasks that hold slots. They include all of the worker's running tasks, and maybe some that ended.
   */
  async taskIds(tenant: string, worker: string): Promise<string[]> {
    const { value } = await (await this.#entries())(`${tenant}.${worker}`).read();
    return value?.slots.map(({ taskId }) => taskId) ?? [];
  }

  async #take(key: string, tenant: string, { id, worker, turn, fingerprint }: Task, limit: number): Promise<Slot> {
    const isThisTurn = (slot: Slot) => slot.taskId === id && slot.turn === turn;
    const entry = (await this.#entries())(key);
    const { previous, written } = await compareAndSet(entry, async (stored) => {
      const slots = stored?.slots ?? [];
      const first = slots.find(isThisTurn);
      if (first && first.fingerprint !== fingerprint) return undefined;
      const others = slots.filter((slot) => slot !== first);
      const held = first || others.length < limit ? others : await this.#stillHeld(tenant, others);
      if (!first && held.length >= limit) {
        const message = `Worker "${worker}" is at its limit of ${limit} running tasks. Wait for one, or cancel one.`;
        throw new TurnpikeError("exhausted", "worker_busy", message);
      }
      return { slots: [...held, { taskId: id, turn, fingerprint, takenMs: Date.now() }] };
    });
    return (written ?? previous)?.slots.find(isThisTurn) as Slot;
  }

  async #stillHeld(tenant: string, slots: readonly Slot[]): Promise<Slot[]> {
    const tasks = await Promise.all(slots.map(({ taskId }) => this.#reader.read({ tenant, sessionId: taskId })));
    return slots.filter(({ turn, takenMs }, index) => {
      const task = tasks[index];
      if (!task || task.turn < turn) return isInForce(takenMs + UNSEEN_MS, UNSEEN_MS, Date.now());
      return task.turn === turn && task.state === TaskState.RUNNING && Date.now() < task.deadlineMs + UNSEEN_MS;
    });
  }
}
