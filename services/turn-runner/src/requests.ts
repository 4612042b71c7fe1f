import type { SessionState } from "@turnpike/contracts/state";
import type { Address } from "@turnpike/log";
import { deadlineOf, type Input, type Request, requestsOf, summaryJob } from "@turnpike/session";
import { delegate } from "./delegate.ts";
import type { Runner } from "./runner.ts";

/** Most results come back sooner than this, and then no timer has to be stored. */
const LINGER_MS = 100;

/**
 * What this replica still has to send for a session: requests to other services, and the timer for their deadline.
 * Whoever commits a request sends it, and acks only afterwards. So after a crash, a redelivery sends it.
 */
export class Requests {
  readonly #runner: Runner;
  readonly #address: Address;
  readonly #onLingered: () => void;
  readonly #unsent = new Set<string>();
  #resendAll = false;
  #timer: "none" | "owed" | "due" | NodeJS.Timeout = "none";

  constructor(runner: Runner, address: Address, onLingered: () => void) {
    this.#runner = runner;
    this.#address = address;
    this.#onLingered = onLingered;
  }

  /** An item's earlier holder may have died between its commit and its sends. */
  oweEverything(): void {
    this.#resendAll = true;
    this.#setTimer("owed");
  }

  /** Call before the commit, since one whose answer is lost may still be stored. */
  owe(before: SessionState, after: SessionState): void {
    for (const { id } of without(requestsOf(after), requestsOf(before))) this.#unsent.add(id);
    if (deadlineOf(after) !== deadlineOf(before)) this.#setTimer("owed");
  }

  /** Tells the executors of calls that a commit has ended without their result. */
  cancel(before: SessionState, after: SessionState, inputs: readonly Input[]): void {
    const answered = inputs.map((input) => input.type === "RecordToolOutcome" && input.outcome.result?.callId);
    const cancelled = without(requestsOf(before), requestsOf(after)).flatMap((request) =>
      request.type === "RunTool" && !answered.includes(request.job.call?.id) ? [request.job] : [],
    );
    if (cancelled.length > 0) this.#runner.bus.live.nudge("executors", { ...this.#address, cancelled });
  }

  /** Sends what is owed. Returns false while the timer is put off, and the items must not be acked. */
  async send(state: SessionState): Promise<boolean> {
    const resendAll = this.#resendAll;
    this.#resendAll = false;
    const requests = requestsOf(state);
    for (const { id } of resendAll ? requests : []) this.#unsent.add(id);
    const unsent = requests.filter(({ id }) => this.#unsent.has(id));
    if (unsent.length > 0) await Promise.all(unsent.map((request) => this.#push(state, request)));
    this.#unsent.clear();

    const dueMs = deadlineOf(state);
    if (dueMs === undefined) this.#setTimer("none");
    else if (this.#timer === "owed") this.#timer = setTimeout(() => this.#lingered(), LINGER_MS);
    else if (this.#timer === "due") {
      await this.#runner.bus.timers.push(this.#address, { dueMs }, `timer-${dueMs}`);
      if (this.#timer === "due") this.#timer = "none";
    }
    return this.#timer === "none";
  }

  #push(state: SessionState, request: Request): Promise<unknown> {
    const { bus, policyOf, tasks } = this.#runner;
    if (request.type === "RunTool") return bus.tools.push(this.#address, request.job, request.id);
    if (request.type === "Deliver") return bus.outbox.push(this.#address, request.reply, request.id);
    if (request.type === "Delegate") {
      return delegate(this.#runner, this.#address, request.job, state.context.at(-1)?.id ?? "");
    }
    if (request.type === "Report") return tasks.report(this.#address.tenant, request.task);
    const job = summaryJob(state, policyOf(state.info?.agent ?? ""), request.request);
    return bus.compactions.push(this.#address, job, request.id);
  }

  #lingered(): void {
    this.#timer = "due";
    this.#onLingered();
  }

  #setTimer(timer: "none" | "owed"): void {
    if (typeof this.#timer === "object") clearTimeout(this.#timer);
    this.#timer = timer;
  }
}

export function without(requests: readonly Request[], others: readonly Request[]): Request[] {
  return requests.filter(({ id }) => !others.some((other) => other.id === id));
}
