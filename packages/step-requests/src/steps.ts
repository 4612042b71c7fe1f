import { Pacer } from "@turnpike/concurrency";
import type { Attempt } from "@turnpike/contracts/attempt";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { StepStarted } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import type { RequestRecord } from "@turnpike/contracts/request_record";
import type { SessionState } from "@turnpike/contracts/state";
import { type Bus, isTombstone, lastSequenceIn, type StoredCommit, sessionKind } from "@turnpike/event-store";
import { type Address, addressKey } from "@turnpike/nats";
import { evolve, initialState } from "@turnpike/session";

export interface RecordedStep {
  /** Its epoch. */
  readonly number: number;
  readonly turn: number;
  readonly stage: number;
  readonly timeMs: number;
  readonly started: StepStarted;
  /** The session after the commit that started the step. */
  state: SessionState;
  /**
   * The session after each later commit that changed its context while the step ran. A runner that learns of a step
   * from another replica's commit may have built the request from one of these.
   */
  readonly laterStates: SessionState[];
  /** Whether its attempts are in the log. */
  hasEnded: boolean;
  attempts: readonly Attempt[];
  /** Absent if the step sent nothing, lost its runner, or was stored by a release that recorded no requests. */
  record: RequestRecord | undefined;
  /** The assistant node that it wrote, if any. */
  nodeId: string;
  /** An earlier commit of the session is lost, so `state` lacks its events. */
  readonly followsLostCommit: boolean;
}

/**
 * A hosted session's steps on all of its branches, oldest first. Each holds a state, so a caller that needs few of a
 * long session's steps should say which.
 */
export async function readSteps(
  bus: Bus,
  address: Address,
  isWanted: (step: RecordedStep) => boolean = () => true,
): Promise<RecordedStep[]> {
  const wanted: RecordedStep[] = [];
  await visitSteps(bus, address, (step) => isWanted(step) && wanted.push(step));
  return wanted;
}

/** Passes on each step once the log has no more to say about it, in the order in which they started. */
export async function visitSteps(bus: Bus, address: Address, visit: (step: RecordedStep) => unknown): Promise<void> {
  const { sessionId } = address;
  const unknown = new TurnpikeError("not_found", "unknown_session", `There is no session ${sessionId}.`);
  const kind = await sessionKind(bus, address);
  if (!kind) throw unknown;
  if (kind === "gateway") {
    const message =
      `Session ${sessionId} is a gateway session. Its system prompts, tools and settings are its client's and are ` +
      "not stored, so its requests cannot be rebuilt.";
    throw new TurnpikeError("invalid", "request_not_stored", message);
  }
  const upTo = await lastSequenceIn(bus.nats, addressKey(address));
  const fold = new StepFold(visit);
  const pacer = new Pacer();
  for await (const stored of bus.log.scan(0, { address, upTo })) {
    // The commits before a tombstone are removed after it is written, and must not be shown meanwhile.
    if (isTombstone(stored.commit) && fold.hasSteps) throw unknown;
    fold.add(stored);
    if (pacer.isDue) await pacer.pause();
  }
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

  get hasSteps(): boolean {
    return this.#open.length > 0;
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
      ...{ number: started.epoch, turn: state.lastTurn, stage: state.stage?.number ?? 0, timeMs, started, state },
      ...{ laterStates: [], hasEnded: false, attempts: [], record: undefined, nodeId: "" },
      followsLostCommit: this.#hasLostCommit,
    });
  }
}
