import { Backoff, beforeHeavyWork } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Lease } from "@turnpike/contracts/event";
import type { InboxItem } from "@turnpike/contracts/work";
import type { HostedSession } from "@turnpike/hosted-sessions/session-store";
import { type Address, type Delivery, type QueueItem, type Span, within } from "@turnpike/nats";
import { faultPoint } from "@turnpike/service-kit";
import type { Input } from "@turnpike/session";
import { CommitBuilder } from "./commit-builder.ts";
import { HeldItems, type LeaseStatus } from "./held-items.ts";
import { inputOf } from "./inputs.ts";
import { Jobs } from "./jobs.ts";
import { keepMemories } from "./keep-memories.ts";
import { PendingEffects } from "./pending-effects.ts";
import { isRestored, lostToolCalls } from "./restored.ts";
import type { Runner } from "./runner.ts";

/** How long the items of a session that only a newer release can read wait before they are delivered again. */
const NEWER_FORMAT_DELAY_MS = 5000;
/** For each node of the context, deciding costs about as much as decoding this many bytes does. */
const BYTES_PER_CONTEXT_NODE = 50;

/** Everything that is waiting to go into a session's next commit. */
interface Batch extends LeaseStatus {
  readonly inputs: readonly Input[];
  /** The newest of the inbox items that the inputs come from. */
  readonly newestItem: QueueItem<InboxItem> | undefined;
  /** The jobs whose outcomes the commit deals with. */
  readonly jobIds: readonly string[];
}

/**
 * A session for as long as this replica holds an inbox item of it. Each thing that happens to the session, such as a
 * new item or the end of a model call, leads to one more pass. Passes never overlap. Start reading at `#pass`.
 */
export class ActiveSession {
  readonly #runner: Runner;
  readonly #address: Address;
  readonly #onIdle: () => void;
  readonly #items: HeldItems;
  readonly #effects: PendingEffects;
  readonly #jobs: Jobs;
  readonly #backoff = new Backoff();
  /**
   * The deliveries that have arrived since the pass began. The pass has not dealt with them, so it must not ack them.
   */
  #arrivals = new Set<Delivery<InboxItem>>();
  #session: HostedSession | undefined;
  /** The work continues the trace of the newest delivery. */
  #span: Span | undefined;
  /** Another replica may have committed since `#session` was read. */
  #mayBeBehind = false;
  /** The inbox may hold items of this session that have not been delivered here. */
  #notified = false;
  #passWanted = false;
  #running = false;
  #halted = false;

  constructor(runner: Runner, address: Address, onIdle: () => void) {
    this.#runner = runner;
    this.#address = address;
    this.#onIdle = onIdle;
    this.#items = new HeldItems(runner, address);
    this.#effects = new PendingEffects(runner, address, () => this.#requestPass({ reload: true }));
    this.#jobs = new Jobs(runner, address, () => this.#requestPass({ reload: false }));
    this.#session = runner.store.cached(address);
  }

  take(delivery: Delivery<InboxItem>): void {
    this.#items.add(delivery);
    this.#arrivals.add(delivery);
    this.#span = delivery.span;
    if (delivery.count > 1) this.#effects.resendAll();
    this.#requestPass({ reload: !this.#session || !this.#items.followsDirectly(this.#session, delivery) });
  }

  /** Call this when another replica has changed the session, or when a stop is waiting in its inbox. */
  notify(): void {
    this.#notified = true;
    this.#requestPass({ reload: true });
  }

  /** Stops all work. Call this once the items have been handed to other replicas, when nothing more may be written. */
  halt(): void {
    this.#halted = true;
    this.#jobs.abortAll();
  }

  #requestPass({ reload }: { reload: boolean }): void {
    this.#mayBeBehind ||= reload;
    this.#passWanted = true;
    if (!this.#running && !this.#halted) void this.#runPasses();
  }

  async #runPasses(): Promise<void> {
    this.#running = true;
    while (this.#passWanted && !this.#halted) {
      this.#passWanted = false;
      try {
        await within(this.#span, () => this.#pass());
        this.#backoff.reset();
      } catch (error) {
        await this.#recover(error);
      }
    }
    this.#running = false;
    const isIdle = this.#items.isEmpty && this.#jobs.isEmpty && !this.#effects.awaitsTimer;
    if (!isIdle && !this.#halted) return;
    if (this.#session) this.#runner.store.keep(this.#address, this.#session);
    this.#onIdle();
  }

  /** Loads the session, decides on all that is waiting, appends one commit, and acts on the new state. */
  async #pass(): Promise<void> {
    const notified = this.#notified;
    this.#notified = false;
    this.#arrivals = new Set();

    const session = await this.#load();
    const batch = await this.#collect(session, notified);
    await beforeHeavyWork(BYTES_PER_CONTEXT_NODE * session.state.context.length);
    const commit = await this.#decide(session, batch.inputs, batch.lease);
    if (this.#halted) return;
    const next = commit ? await this.#append(session, commit, batch) : session;
    if (this.#halted) return;
    if (!next) {
      // Another replica committed first, so everything is decided again on top of its commit.
      this.#notified ||= notified;
      this.#requestPass({ reload: true });
      return;
    }
    this.#session = next;
    if (commit?.inputs.some(endsLeasedWork)) this.#items.forgetCrashes(next);
    await this.#act(next);
  }

  /** Step 1. It is harmless to use a cached session that is out of date, because its append will conflict. */
  async #load(): Promise<HostedSession> {
    const reload = this.#mayBeBehind;
    this.#mayBeBehind = false;
    if (reload || !this.#session) this.#session = await this.#runner.store.load(this.#address, this.#session);
    return this.#session;
  }

  /** Step 2. The inputs are, in order: a takeover, job outcomes, inbox items, and tool calls lost in a restore. */
  async #collect(session: HostedSession, notified: boolean): Promise<Batch> {
    const status = this.#items.leaseStatus(session);
    const restored = isRestored(session, this.#runner.bus);
    const items = status.lease ? await this.#items.pending(session, notified || restored) : [];
    const outcomes = this.#jobs.outcomes();

    const inputs: Input[] = status.takesOver ? [{ type: "TakeOver", failure: this.#items.crashLoopOf(session) }] : [];
    for (const outcome of outcomes.values()) {
      // A stale model result is recognised by its epoch. A decision has no epoch, so it counts only under the lease.
      if (status.holdsLease || outcome.type !== "RecordDecision") inputs.push(outcome);
    }
    const { damage, state } = session;
    if (damage && state.turn && status.lease) inputs.push({ type: "GiveUp", message: undefined, failure: damage });
    for (const item of items) {
      const input = await inputOf(item);
      inputs.push(
        damage && input.type === "Admit" ? { type: "GiveUp", message: input.message, failure: damage } : input,
      );
    }
    if (restored) {
      inputs.push(...lostToolCalls(session.state));
      this.#effects.resendAll();
    }
    return { ...status, inputs, newestItem: items.at(-1), jobIds: [...outcomes.keys()] };
  }

  /** Step 3. Returns undefined if the commit has to wait for the agent's catalog, whose arrival starts a new pass. */
  async #decide(session: HostedSession, inputs: readonly Input[], lease: Lease | undefined) {
    const commit = new CommitBuilder(this.#runner, this.#address, session);
    if (inputs.length === 0) return commit;
    const found = commit.prepare(inputs);
    const catalog = (found instanceof Promise ? await found : found).pending;
    if (!catalog) {
      for (const input of inputs) await commit.add(input, lease);
      await commit.addLocalResults(lease);
      return commit;
    }
    // No work can start without the catalog. But inputs that leave nothing to run, such as a stop, need not wait for
    // it. Only the last input gets the lease, so that an earlier one does not start work that a later one ends.
    for (const input of inputs) await commit.add(input, input === inputs.at(-1) ? lease : undefined);
    if (!commit.state.turn && commit.state.sideQuestions.length === 0) return commit;
    void catalog.then(() => this.#requestPass({ reload: true }));
    return undefined;
  }

  /** Step 4. Returns the session after the commit, or undefined if another commit came first. */
  async #append(session: HostedSession, commit: CommitBuilder, batch: Batch): Promise<HostedSession | undefined> {
    const { bus, store } = this.#runner;
    const { events, state, timeMs } = commit;
    const { newestItem } = batch;
    let next: HostedSession | undefined = session;
    // An item that leads to no event is still committed, so that every replica knows that it may be acked.
    if (events.length > 0 || newestItem) {
      await keepMemories(this.#runner, this.#address, commit.policy?.agent, session.state, state);
      if (state.lease === batch.lease) this.#items.claim();
      this.#effects.beforeCommit(session.state, state);
      const inbox = newestItem ? { generation: bus.inbox.generation, sequence: newestItem.sequence } : session.inbox;
      faultPoint("turn-runner.before-commit");
      next = await store.append(this.#address, session, { events, state, inbox, timeMs });
      if (!next) return undefined;
      faultPoint("turn-runner.after-commit");
      this.#jobs.afterCommit(batch.jobIds, next.head);
      this.#effects.afterCommit(session.state, state, commit.inputs);
      const isLeasedElsewhere = session.state.lease && !batch.holdsLease;
      if (isLeasedElsewhere) bus.live.notify("runners", { ...this.#address, cancelled: [] });
    }
    this.#jobs.forget(batch.jobIds);
    return next;
  }

  /** Step 5. Starts and aborts jobs, sends the pending effects, and only then acks. */
  async #act(session: HostedSession): Promise<void> {
    // A restored session that has not committed yet still lists calls that may already have run. Do not send them.
    if (isRestored(session, this.#runner.bus)) return;
    this.#jobs.match(session.state, this.#items.leaseStatus(session).holdsLease);
    if (!(await this.#effects.send(session.state))) return;
    faultPoint("turn-runner.before-ack");
    this.#items.ackAdmitted(session, this.#arrivals);
  }

  async #recover(error: unknown): Promise<void> {
    if (this.#halted) return;
    this.#runner.logger.warn({ err: error, ...this.#address }, "a session could not be advanced");
    if (error instanceof TurnpikeError && error.code === "newer_format") {
      this.#items.release(NEWER_FORMAT_DELAY_MS);
      this.halt();
      return;
    }
    await this.#backoff.wait();
    this.#requestPass({ reload: true });
  }
}

/** Whether the input ends a model call or a failed message that the lease's item may have been suspected for. */
function endsLeasedWork(input: Input): boolean {
  if (input.type === "TakeOver") return input.failure !== undefined;
  return input.type === "RecordModelResult" || input.type === "GiveUp";
}
