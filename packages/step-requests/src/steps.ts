import { Pacer } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { StepStarted } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import type { SessionState } from "@turnpike/contracts/state";
import { type Bus, isTombstone, lastSequenceIn, type StoredCommit } from "@turnpike/event-store";
import { type Address, addressKey } from "@turnpike/nats";
import { evolve, initialState } from "@turnpike/session";
import type { LoggedStep } from "./choose.ts";

/** A step of a hosted session. */
export interface RecordedStep extends LoggedStep {
  readonly started: StepStarted;
  /** The session after the commit that started the step. */
  state: SessionState;
  /**
   * The session after each later commit that changed its context while the step ran. A runner that learns of a step
   * from another replica's commit may have built the request from one of these.
   */
  readonly laterStates: SessionState[];
  /** An earlier commit of the session is lost, so `state` lacks its events. */
  readonly followsLostCommit: boolean;
}

/** A session's commits, oldest first. Throws if the session is being erased. */
export async function* commitsOf(bus: Bus, address: Address): AsyncGenerator<StoredCommit> {
  const upTo = await lastSequenceIn(bus.nats, addressKey(address));
  const pacer = new Pacer();
  let hasEvents = false;
  for await (const stored of bus.log.scan(0, { address, upTo })) {
    // The commits before a tombstone are removed after it is written, and must not be shown meanwhile.
    if (isTombstone(stored.commit) && hasEvents) throw unknownSession(address);
    hasEvents ||= !isTombstone(stored.commit);
    yield stored;
    if (pacer.isDue) await pacer.pause();
  }
}

export function unknownSession({ sessionId }: Address): TurnpikeError {
  return new TurnpikeError("not_found", "unknown_session", `There is no session ${sessionId}.`);
}

/** Passes on each step of a hosted session once the log has no more to say about it, in the order in which they started. */
export async function visitSteps(bus: Bus, address: Address, visit: (step: RecordedStep) => unknown): Promise<void> {
  const fold = new StepFold(visit);
  for await (const stored of commitsOf(bus, address)) fold.add(stored);
  fold.end();
}

/** A stopped step's attempts may be recorded after this many later steps have started. */
const OPEN_STEPS = 32;

class StepFold {
  readonly #visit: (step: RecordedStep) => unknown;
  readonly #open: RecordedStep[] = [];
  #state = initialState;
  #head = 0;
  #hasLostCommit = false;

  constructor(visit: (step: RecordedStep) => unknown) {
    this.#visit = visit;
  }

  add({ sequence, commit }: StoredCommit): void {
    this.#hasLostCommit = !isTombstone(commit) && (this.#hasLostCommit || commit.previous !== this.#head);
    this.#head = sequence;
    const before = this.#state;
    for (const event of commit.events) {
      this.#state = evolve(this.#state, event);
      const { kind } = event;
      if (kind?.$case === "stepStarted") this.#start(kind.value, commit.timeMs);
      else if (kind?.$case === "modelCalled") {
        const step = this.#open.findLast(({ number }) => number === kind.value.epoch);
        if (step) Object.assign(step, { hasEnded: true, attempts: kind.value.attempts, record: kind.value.request });
      } else if (kind?.$case === "nodeAdded" && kind.value.message?.role === Role.ASSISTANT) {
        const step = this.#open.at(-1);
        if (step?.hasEnded && step.turn === kind.value.turn) step.nodeId ||= kind.value.id;
      }
    }
    const state = this.#state;
    const running = this.#open.at(-1);
    if (!running || state.turn?.step !== running.started) return;
    if (before.turn?.step !== running.started) running.state = state;
    else if (state.context !== before.context || state.hookEdits !== before.hookEdits) running.laterStates.push(state);
  }

  end(): void {
    for (const step of this.#open.splice(0)) this.#visit(step);
  }

  #start(started: StepStarted, timeMs: number): void {
    const state = this.#state;
    for (const step of this.#open.splice(0, this.#open.length - OPEN_STEPS)) this.#visit(step);
    this.#open.push({
      ...{ number: started.epoch, turn: state.lastTurn, timeMs, started, state },
      ...{ laterStates: [], hasEnded: false, attempts: [], record: undefined, nodeId: "" },
      followsLostCommit: this.#hasLostCommit,
    });
  }
}
