import type { SessionState } from "@turnpike/contracts/state";
import type { Address } from "@turnpike/nats";
import { deadlineOf, type Input, type Request, requestsOf, summaryJob } from "@turnpike/session";
import { DeadlineTimer } from "./deadline-timer.ts";
import { delegate } from "./delegate.ts";
import { sendToolCall } from "./quick-calls.ts";
import type { Runner } from "./runner.ts";
import { storeDeadline } from "./timers.ts";

/**
 * What this replica still has to send for a session: requests to other services, and the timer for their deadline.
 * Whoever commits a request sends it, and acks only afterwards. So after a crash, a redelivery sends it.
 */
export class PendingEffects {
  readonly #runner: Runner;
  readonly #address: Address;
  readonly #timer: DeadlineTimer;
  /** The ids of the requests that this replica has committed and not yet sent. */
  readonly #unsent = new Set<string>();
  #resendAll = false;

  /** `requestPass` asks for another pass, on a reloaded session. */
  constructor(runner: Runner, address: Address, requestPass: () => void) {
    this.#runner = runner;
    this.#address = address;
    this.#timer = new DeadlineTimer((dueMs) => storeDeadline(runner.bus.timers, address, dueMs), requestPass);
  }

  /** Whether the timer is still to be stored. If so, another pass will be requested for that. */
  get awaitsTimer(): boolean {
    return this.#timer.isDelayed;
  }

  /** Makes every effect of the state pending, because whoever committed it may have died before sending it. */
  resendAll(): void {
    this.#resendAll = true;
    this.#timer.invalidate();
  }

  /** Notes the effects that a commit adds. This comes before the append, whose reply may be lost. */
  beforeCommit(before: SessionState, after: SessionState): void {
    for (const { id } of requestsOnlyIn(after, before)) this.#unsent.add(id);
    this.#timer.beforeCommit(deadlineOf(before), deadlineOf(after));
  }

  /** Tells tool-executor to cancel the calls that a commit has ended without their result. */
  afterCommit(before: SessionState, after: SessionState, inputs: readonly Input[]): void {
    const answered = inputs.map((input) => input.type === "RecordToolOutcome" && input.outcome.result?.callId);
    const cancelled = requestsOnlyIn(before, after).flatMap((request) =>
      request.type === "RunTool" && !answered.includes(request.job.call?.id)
        ? [{ ...request.job, check: undefined }]
        : [],
    );
    if (cancelled.length > 0) this.#runner.bus.live.notify("executors", { ...this.#address, cancelled });
  }

  /** Sends the pending effects that the state still needs. Returns false if the items must not be acked yet. */
  async send(state: SessionState): Promise<boolean> {
    const requests = requestsOf(state);
    if (this.#resendAll) for (const { id } of requests) this.#unsent.add(id);
    this.#resendAll = false;
    const unsent = requests.filter(({ id }) => this.#unsent.has(id));
    if (unsent.length > 0) await Promise.all(unsent.map((request) => this.#sendRequest(state, request)));
    this.#unsent.clear();
    return this.#timer.update(deadlineOf(state));
  }

  async #sendRequest(state: SessionState, request: Request): Promise<unknown> {
    const { bus, policies, tasks } = this.#runner;
    const address = this.#address;
    switch (request.type) {
      case "RunTool":
        return sendToolCall(this.#runner, address, await policies.find(address.tenant, state), request.job, request.id);
      case "Deliver":
        return bus.outbox.push(address, request.reply, request.id);
      case "Download":
        return bus.downloads.push(address, request.job, request.id);
      case "Delegate":
        return delegate(this.#runner, address, request.job, state);
      case "Report":
        return tasks.report(address.tenant, request.task);
      case "Summarise": {
        const job = summaryJob(state, await policies.find(address.tenant, state), request.request);
        return bus.compactions.push(address, job, request.id);
      }
    }
  }
}

/** The requests that `state` waits for and `other` does not. */
export function requestsOnlyIn(state: SessionState, other: SessionState): Request[] {
  const requests = requestsOf(state);
  const others = requests.length > 0 ? requestsOf(other) : [];
  return requests.filter(({ id }) => !others.some((request) => request.id === id));
}
