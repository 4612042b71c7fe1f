import { setTimeout as sleep } from "node:timers/promises";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { Event, Lease } from "@turnpike/contracts/event";
import type { SessionState } from "@turnpike/contracts/state";
import type { InboxItem } from "@turnpike/contracts/work";
import { type Address, type Delivery, type Span, within } from "@turnpike/log";
import { faultPoint } from "@turnpike/service";
import { type Change, decide, type Input } from "@turnpike/session";
import { HeldItems } from "./held-items.ts";
import { withToolHooks } from "./hooked.ts";
import { inputOf } from "./inputs.ts";
import { Jobs } from "./jobs.ts";
import { paged } from "./paged.ts";
import { PendingEffects } from "./pending-effects.ts";
import { runQuickCalls } from "./quick-calls.ts";
import { isRestored, lostToolCalls } from "./restored.ts";
import type { Runner } from "./runner.ts";
import type { Session } from "./session-store.ts";

const RETRY_MS = 250;
/** For a session that only a newer release can read. */
const HAND_BACK_MS = 5000;

/**
 * A session for as long as this replica holds an item of it. Whatever happens, it makes one more pass:
 * load, decide, append, do what the new state owes, ack. Passes never overlap.
 */
export class ActiveSession {
  readonly #runner: Runner;
  readonly #address: Address;
  readonly #onIdle: () => void;
  readonly #items: HeldItems;
  readonly #effects: PendingEffects;
  readonly #jobs: Jobs;
  /** Deliveries since the pass began, of which it knows nothing. */
  #arrivals = new Set<Delivery<InboxItem>>();
  #session: Session | undefined;
  /** The work continues the trace of the newest delivery. */
  #span: Span | undefined;
  #mayBeBehind = false;
  #nudged = false;
  #passWanted = false;
  #running = false;
  #halted = false;

  constructor(runner: Runner, address: Address, onIdle: () => void) {
    this.#runner = runner;
    this.#address = address;
    this.#onIdle = onIdle;
    this.#items = new HeldItems(runner, address);
    this.#effects = new PendingEffects(runner, address, () => this.#wake({ reload: true }));
    this.#jobs = new Jobs(runner, address, () => this.#wake({ reload: false }));
    this.#session = runner.store.cached(address);
  }

  take(delivery: Delivery<InboxItem>): void {
    this.#items.add(delivery);
    this.#arrivals.add(delivery);
    this.#span = delivery.span;
    if (delivery.count > 1) this.#effects.resendAll();
    this.#wake({ reload: !this.#session || !this.#items.followsDirectly(this.#session, delivery) });
  }

  /** Another replica has changed the session, or a stop is waiting in its inbox. */
  nudge(): void {
    this.#nudged = true;
    this.#wake({ reload: true });
  }

  /** The items have gone to other replicas, so nothing more may be written. */
  halt(): void {
    this.#halted = true;
    this.#jobs.abortAll();
  }

  #wake({ reload }: { reload: boolean }): void {
    this.#mayBeBehind ||= reload;
    this.#passWanted = true;
    if (!this.#running && !this.#halted) void this.#run();
  }

  async #run(): Promise<void> {
    this.#running = true;
    while (this.#passWanted && !this.#halted) {
      this.#passWanted = false;
      try {
        await within(this.#span, () => this.#pass());
      } catch (error) {
        await this.#recover(error);
      }
    }
    this.#running = false;
    if (!this.#halted && !(this.#items.isEmpty && this.#jobs.isEmpty)) return;
    if (this.#session) this.#runner.store.keep(this.#address, this.#session);
    this.#onIdle();
  }

  async #pass(): Promise<void> {
    const [reload, nudged] = [this.#mayBeBehind, this.#nudged];
    this.#mayBeBehind = this.#nudged = false;
    this.#arrivals = new Set();
    if (reload || !this.#session) this.#session = await this.#runner.store.load(this.#address, this.#session);

    const session = await this.#commit(this.#session, nudged);
    if (this.#halted) return;
    if (!session) {
      this.#nudged ||= nudged;
      this.#mayBeBehind = this.#passWanted = true;
      return;
    }
    this.#session = session;
    // Its first commit is waiting for the catalog. Until then it still asks for calls that must not run again.
    if (isRestored(session, this.#runner.bus)) return;
    this.#jobs.match(session.state, this.#items.standing(session).holdsLease);
    if (!(await this.#effects.send(session.state))) return;
    faultPoint("turn-runner.before-ack");
    this.#items.settle(session, this.#arrivals);
  }

  /** Decides on everything that is pending, in one commit. Returns undefined if another commit came first. */
  async #commit(session: Session, nudged: boolean): Promise<Session | undefined> {
    const { bus, store, hooks } = this.#runner;
    const { holdsLease, takesOver, lease } = this.#items.standing(session);
    const restored = isRestored(session, bus);
    const items = lease ? await this.#items.pending(session, nudged || restored) : [];
    const outcomes = this.#jobs.outcomes();
    const inputs: Input[] = [
      ...(takesOver ? [{ type: "TakeOver" } as const] : []),
      // A model's result names its epoch, which fences it. A decision has only the lease for that.
      ...[...outcomes.values()].filter(({ type }) => holdsLease || type !== "RecordDecision"),
    ];
    for (const item of items) inputs.push(await paged(this.#runner, this.#address, session.state, await inputOf(item)));
    if (restored) {
      inputs.push(...lostToolCalls(session.state));
      this.#effects.resendAll();
    }

    const info = session.state.info ?? inputs.find((input) => input.type === "Admit")?.session;
    const agent = info?.agent ?? "";
    const catalog = inputs.length > 0 ? this.#runner.catalogs.awaited(agent) : undefined;
    const hasToolHooks = hooks.has("afterTool", agent);

    const timeMs = Date.now();
    const events: Event[] = [];
    let { state } = session;
    for (const input of inputs) {
      const mayStartWork = !catalog || input === inputs.at(-1);
      const checked = hasToolHooks ? await withToolHooks(hooks, { ...this.#address, agent }, state, input) : input;
      const change = this.#decide(state, checked, session.head, timeMs, mayStartWork ? lease : undefined);
      events.push(...change.events);
      state = change.state;
      if (input === inputs.at(-1) && state.turn?.calls.length && !catalog) {
        inputs.push(...(await runQuickCalls(this.#runner, this.#address, session.state, state)));
      }
    }
    // Without the agent's catalog, only what leaves nothing running is recorded. So a stop does not wait for it.
    if (catalog && (state.turn || state.sideQuestions.length > 0)) {
      void catalog.then(() => this.#wake({ reload: true }));
      return session;
    }
    const newest = items.at(-1);
    let next: Session | undefined = session;
    if ((events.length > 0 || newest) && !this.#halted) {
      if (state.lease === lease) this.#items.claim();
      this.#effects.beforeCommit(session.state, state);
      const inbox = newest ? { generation: bus.inbox.generation, sequence: newest.sequence } : session.inbox;
      faultPoint("turn-runner.before-commit");
      next = await store.append(this.#address, session, { events, state, inbox, timeMs });
      if (!next) return undefined;
      faultPoint("turn-runner.after-commit");
      this.#effects.afterCommit(session.state, state, inputs);
      if (session.state.lease && !holdsLease) bus.live.nudge("runners", { ...this.#address, cancelled: [] });
    }
    this.#jobs.forget(outcomes.keys());
    return next;
  }

  /** A fault in the rules would otherwise come back with every redelivery, and block the session. */
  #decide(state: SessionState, input: Input, head: number, nowMs: number, lease: Lease | undefined): Change {
    const info = state.info ?? (input.type === "Admit" ? input.session : undefined);
    const policy = this.#runner.policyOf(info?.agent ?? "");
    try {
      return decide(state, input, { policy, nowMs, head, lease });
    } catch (error) {
      this.#runner.logger.error({ err: error, ...this.#address }, "an input could not be processed");
      const fault = { code: "internal", message: `The turn could not be processed: ${describeError(error)}` };
      const message = input.type === "Admit" ? input.message : undefined;
      return decide(
        state,
        { type: "GiveUp", message, failure: fault },
        { policy: { ...policy, fault }, nowMs, head, lease },
      );
    }
  }

  async #recover(error: unknown): Promise<void> {
    if (this.#halted) return;
    this.#runner.logger.warn({ err: error, ...this.#address }, "a session could not be advanced");
    if (error instanceof TurnpikeError && error.code === "newer_format") {
      this.#items.release(HAND_BACK_MS);
      this.halt();
      return;
    }
    await sleep(RETRY_MS);
    this.#mayBeBehind = this.#passWanted = true;
  }
}
