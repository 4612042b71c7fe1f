import { Verdict } from "@turnpike/contracts/approval";
import type { Event } from "@turnpike/contracts/event";
import type { ToolCall } from "@turnpike/contracts/message";
import type { OutsideNews } from "@turnpike/contracts/task";
import { type Bus, sendToInbox } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { onCommits } from "@turnpike/tasks";

/**
 * Connects one turn of an external agent to its task's session. It reports what the agent does, and watches the log for
 * approval verdicts and for the end of the task.
 */
export class TaskLog implements Disposable {
  readonly #bus: Bus;
  readonly #address: Address;
  readonly #turn: number;
  readonly #onEnd: () => void;
  /**
   * The callbacks that wait for a verdict, by call id, and also by approval number once the session has assigned one.
   */
  readonly #asked = new Map<string | number, (approved: boolean) => void>();
  readonly #commits: Disposable;
  #reading: Promise<unknown> = Promise.resolve();
  #after: number;
  #reportCount = 0;

  /**
   * Reading starts after the commit with the sequence `after`. The turn must still have been running at that commit.
   */
  constructor(bus: Bus, address: Address, turn: number, after: number, onEnd: () => void) {
    this.#bus = bus;
    this.#address = address;
    this.#turn = turn;
    this.#after = after;
    this.#onEnd = onEnd;
    this.#commits = onCommits(bus, address, this.#look);
    this.#look();
  }

  async report(kind: OutsideNews["kind"]): Promise<void> {
    const input = { $case: "outsideNews", value: { turn: this.#turn, kind } } as const;
    await sendToInbox(this.#bus, this.#address, input, `news-${this.#turn}-${this.#reportCount++}`);
  }

  /** Asks the session to approve a call, and waits for the verdict. The call's id must not have been used before. */
  async isApproved(call: ToolCall): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    this.#asked.set(call.id, resolve);
    await this.report({ $case: "permission", value: call });
    return promise;
  }

  [Symbol.dispose](): void {
    this.#commits[Symbol.dispose]();
  }

  /** Reads the new commits. A failed read is ignored, because the next one starts from the same place. */
  readonly #look = (): void => {
    this.#reading = Promise.allSettled([this.#reading.then(() => this.#read())]);
  };

  async #read(): Promise<void> {
    for (const { sequence, commit } of await this.#bus.log.since(this.#address, this.#after)) {
      this.#after = sequence;
      for (const { kind } of commit.events) this.#applyEvent(kind);
    }
  }

  #applyEvent(kind: Event["kind"]): void {
    if (kind?.$case === "taskEnded") this.#onEnd();
    if (kind?.$case === "approvalEnded") this.#asked.get(kind.value.number)?.(kind.value.verdict === Verdict.APPROVED);
    if (kind?.$case !== "approvalRequested") return;
    const resolve = this.#asked.get(kind.value.call?.id ?? "");
    if (resolve) this.#asked.set(kind.value.number, resolve);
  }
}
