import { addAbortListener } from "node:events";
import { type Task, TaskState } from "@turnpike/contracts/task";
import { type Bus, isTombstone } from "@turnpike/event-store";
import { type Address, addressKey } from "@turnpike/nats";
import { LRUCache } from "lru-cache";
import { onCommits } from "./commits.ts";

/** Reads tasks from NATS alone, so that delegation goes on while Postgres is down. */
export class TaskReader {
  readonly #bus: Bus;
  /** Caches running tasks and how far their logs have been read, so that no commit is read twice. */
  readonly #running = new LRUCache<string, { task: Task; head: number }>({ max: 10_000 });

  constructor(bus: Bus) {
    this.#bus = bus;
  }

  /** Reads a task. A turn stays in the inbox until it is in the log, so checking the inbox first cannot miss it. */
  async read(address: Address): Promise<Task | undefined> {
    const assigned = await this.#assigned(address);
    const logged = await this.#logged(address);
    return assigned && assigned.turn > (logged?.turn ?? 0) ? assigned : logged;
  }

  /** Waits for the task's turn to end, and returns the task. If the signal aborts first, returns its current state. */
  async ended(address: Address, signal: AbortSignal): Promise<Task | undefined> {
    let news = Promise.withResolvers<void>();
    const look = () => news.resolve();
    using _commits = onCommits(this.#bus, address, look);
    using _abort = addAbortListener(signal, look);
    for (;;) {
      news = Promise.withResolvers();
      const task = await this.read(address);
      if (task?.state !== TaskState.RUNNING || signal.aborted) return task;
      await news.promise;
    }
  }

  async #assigned(address: Address): Promise<Task | undefined> {
    const { inbox } = this.#bus;
    let newest: Task | undefined;
    for (let item = await inbox.peek(address, 0); item; item = await inbox.peek(address, item.sequence)) {
      // If an item's blob has just been deleted, the item was acked, so it is already in the log.
      const input = (await item.read().catch(() => undefined))?.input;
      const action = input?.$case === "message" ? input.value.action : undefined;
      if (action?.$case === "assignment" && (action.value.task?.turn ?? 0) > (newest?.turn ?? 0)) {
        newest = action.value.task;
      }
    }
    return newest;
  }

  async #logged(address: Address): Promise<Task | undefined> {
    const key = addressKey(address);
    const known = this.#running.get(key);
    let head: number | undefined;
    let task = known?.task;
    for await (const { sequence, commit } of this.#bus.log.backwards(address, known?.head)) {
      head ??= sequence;
      if (isTombstone(commit)) task = undefined;
      const changes = commit.events.flatMap(({ kind }) =>
        kind?.$case === "taskStarted" || kind?.$case === "taskEnded" ? [kind.value] : [],
      );
      task = changes.at(-1) ?? task;
      if (changes.length > 0) break;
    }
    if (task?.state !== TaskState.RUNNING) this.#running.delete(key);
    else if (head) this.#running.set(key, { task, head });
    return task;
  }
}
