import { Verdict } from "@turnpike/contracts/approval";
import type { Event } from "@turnpike/contracts/event";
import type { ToolCall } from "@turnpike/contracts/message";
import type { OutsideNews } from "@turnpike/contracts/task";
import { type Bus, sendToInbox } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { onCommits } from "@turnpike/tasks";

/** One outside turn's link to its task's session: it tells what the agent does, and hears verdicts and the end. */
export class TaskLog implements Disposable {
  readonly #bus: Bus;
  readonly #address: Address;
  readonly #turn: number;
  readonly #onEnd: () => void;
  /** By the call's id, and once the session has numbered its approval, by that too. */
  readonly #asked = new Map<string | number, (approved: boolean) => void>();
  readonly #commits: Disposable;
  #reading: Promise<unknown> = Promise.resolve();
  #after: number;
  #told = 0;

  /** The turn must not have ended by the commit `after`. */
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
    await sendToInbox(this.#bus, this.#address, input, `news-${this.#turn}-${this.#told++}`);
  }

  /** The call's id must be new. */
  async isApproved(call: ToolCall): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    this.#asked.set(call.id, resolve);
    await this.report({ $case: "permission", value: call });
    return promise;
  }

  [Symbol.dispose](): void {
    this.#commits[Symbol.dispose]();
  }

  /** A read that fails is made up for by the next. */
  readonly #look = (): void => {
    this.#reading = Promise.allSettled([this.#reading.then(() => this.#read())]);
  };

  async #read(): Promise<void> {
    for (const { sequence, commit } of await this.#bus.log.since(this.#address, this.#after)) {
      this.#after = sequence;
      for (const { kind } of commit.events) this.#hear(kind);
    }
  }

  #hear(kind: Event["kind"]): void {
    if (kind?.$case === "taskEnded") this.#onEnd();
    if (kind?.$case === "approvalEnded") this.#asked.get(kind.value.number)?.(kind.value.verdict === Verdict.APPROVED);
    if (kind?.$case !== "approvalRequested") return;
    const resolve = this.#asked.get(kind.value.call?.id ?? "");
    if (resolve) this.#asked.set(kind.value.number, resolve);
  }
}
