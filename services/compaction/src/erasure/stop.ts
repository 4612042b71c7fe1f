import { randomUUID } from "node:crypto";
import { Backoff } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Inbound } from "@turnpike/contracts/inbound";
import type { SessionState } from "@turnpike/contracts/state";
import { type Bus, type StoredCommit, sendToInbox } from "@turnpike/event-store";
import { type Address, isFull } from "@turnpike/nats";
import { evolve, initialState } from "@turnpike/session";

/** After this long the job goes back to its queue, so that it does not keep other jobs waiting. */
const TIMEOUT_MS = 15_000;
const POLLING = { initialDelayMs: 20, maxDelayMs: 200 };
const STOP_ID_PREFIX = "erase-";

export interface SessionWithCommits {
  /** Back to its tombstone, if it has one. */
  readonly commits: readonly StoredCommit[];
  readonly state: SessionState;
  readonly isIdle: boolean;
}

/** An inbox item is acked only when all its effects are stored, so with an empty inbox the log shows what is running. */
export async function readSession(bus: Bus, address: Address): Promise<SessionWithCommits> {
  const hasInput = (await bus.inbox.peek(address, 0)) !== undefined;
  const commits = await bus.log.since(address, 0);
  // Only a hosted session has an inbox. A gateway session has no turn that could be stopped.
  const events = commits.flatMap(({ commit }) => (commit.inbox ? commit.events : []));
  const state = events.reduce(evolve, initialState);
  return { commits, state, isIdle: !hasInput && !state.turn };
}

/** Stops the sessions of one erasure, so that each of their messages has its outcome first. */
export class SessionStopper {
  readonly #bus: Bus;
  readonly #signal: AbortSignal;
  readonly #giveUpAt = performance.now() + TIMEOUT_MS;

  constructor(bus: Bus, signal: AbortSignal) {
    this.#bus = bus;
    this.#signal = signal;
  }

  /** Sends a stop, and waits until the session's inbox is empty. */
  async stop(address: Address): Promise<void> {
    const bus = this.#bus;
    if (!(await this.#hasStopWaiting(address))) {
      const action = { $case: "stop", value: { graceful: false } } as const;
      const value = Inbound.create({ id: STOP_ID_PREFIX + randomUUID(), action });
      // On a full store the runner could not record the stop, which would then keep the inbox from ever emptying.
      await sendToInbox(bus, address, { $case: "message", value }).catch((error: unknown) => {
        if (!isFull(error)) throw error;
      });
    }
    // A runner that is at its capacity pulls nothing, so it has to be told of a stop.
    bus.live.notify("runners", { ...address, cancelled: [] });
    const isEmpty = await this.#waitUntilEmpty(bus.inbox, address);
    if (isEmpty && performance.now() < this.#giveUpAt) return;
    const message = `Session ${address.sessionId} has not stopped, so it cannot be erased yet. Check that a turn-runner is running, that the store has room, and that nothing keeps writing to the session.`;
    throw new TurnpikeError("unavailable", "session_busy", message);
  }

  async stopUntilIdle(address: Address): Promise<SessionWithCommits> {
    for (; ; await this.stop(address)) {
      const session = await readSession(this.#bus, address);
      if (!session.isIdle) continue;
      await this.externalAgentEnded(address, session);
      return session;
    }
  }

  /** An outside agent writes to its workspace and to the gateway until tool-executor has ended it. */
  async externalAgentEnded(address: Address, { state }: SessionWithCommits): Promise<void> {
    if (state.task?.outside) await this.#waitUntilEmpty(this.#bus.tools, address);
  }

  /** While no runner is running, a job that is tried again and again must not fill the inbox with stops. */
  async #hasStopWaiting(address: Address): Promise<boolean> {
    const { inbox } = this.#bus;
    const newest = await inbox.newest(address);
    const item = newest > 0 ? await inbox.peek(address, newest - 1) : undefined;
    const input = (await item?.read().catch(() => undefined))?.input;
    return (
      input?.$case === "message" && input.value.action?.$case === "stop" && input.value.id.startsWith(STOP_ID_PREFIX)
    );
  }

  async #waitUntilEmpty(queue: Bus["inbox" | "tools"], address: Address): Promise<boolean> {
    const backoff = new Backoff(POLLING);
    while (await queue.peek(address, 0)) {
      if (performance.now() > this.#giveUpAt) return false;
      await backoff.wait(this.#signal);
      this.#signal.throwIfAborted();
    }
    return true;
  }
}
