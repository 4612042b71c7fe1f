import { randomUUID } from "node:crypto";
import { Role } from "@turnpike/contracts/message";
import type { GatewaySession } from "@turnpike/contracts/state";
import { type Bus, type IndexKey, indexDigest } from "@turnpike/event-store";
import type { Caller } from "@turnpike/tenancy";
import type { WriteBacklog } from "./backlog.ts";
import { digestOf, type History } from "./history.ts";
import { type Identity, unnamedIdentity } from "./identify.ts";
import type { RecordStep } from "./input.ts";
import { hasNewInput, recognise } from "./recognise.ts";
import type { GatewaySessions } from "./sessions.ts";

/** The approximate memory that an index entry takes while it waits to be written. */
const ENTRY_BYTES = 1024;

/** Whose conversation a request is. Conversations of different keys or end users never share a session. */
export interface Speaker {
  readonly caller: Caller;
  readonly user: string;
}

export interface UnnamedSession extends Identity {
  readonly speaker: Speaker;
  /** Whether the request starts the session, repeats a request that started it and failed, or follows an answer. */
  readonly relation: "new" | "retried" | "continued";
}

/** Finds the sessions of requests that name none. It looks their histories up in the history index, and adds to it. */
export class UnnamedSessions {
  readonly #bus: Bus;
  readonly #backlog: WriteBacklog;
  readonly #sessions: GatewaySessions;
  /** Counts this replica's unfinished writes for each digest. Such an entry may be about to become ambiguous. */
  readonly #unwritten = new Map<string, number>();

  constructor(bus: Bus, backlog: WriteBacklog, sessions: GatewaySessions) {
    this.#bus = bus;
    this.#backlog = backlog;
    this.#sessions = sessions;
  }

  /**
   * Finds a request's session, and brings this replica's copy of it up to date. The request gets a new session if its
   * history matches no single session, or if NATS does not answer.
   */
  async find(speaker: Speaker, history: History): Promise<UnnamedSession> {
    let found: UnnamedSession | undefined;
    const lookUp = async () => {
      found = await this.#lookUp(speaker, history);
    };
    await this.#backlog.waitForRead(lookUp());
    return found ?? { ...unnamedIdentity(speaker.caller, randomUUID()), speaker, relation: "new" };
  }

  /** Records a request that has ended, and indexes it so that the request that continues or repeats it can find it. */
  async record({ address, session: info, speaker, relation }: UnnamedSession, input: RecordStep): Promise<void> {
    const { request } = input;
    // The retry of a request that followed an answer finds the session in the same way as that request did.
    if (!request.answer && relation === "continued") return this.#sessions.record(address, input);
    const key = keyOf(speaker, request.history, request.answer);
    const { digest } = key;
    this.#unwritten.set(digest, (this.#unwritten.get(digest) ?? 0) + 1);
    const session = { sessionId: address.sessionId, name: info.name, nodeId: "" };
    const indexed = this.#bus.histories.add(key, session).finally(() => {
      const others = (this.#unwritten.get(digest) ?? 1) - 1;
      if (others > 0) this.#unwritten.set(digest, others);
      else this.#unwritten.delete(digest);
    });
    await Promise.all([
      this.#sessions.record(address, { ...input, request: { ...request, indexKey: digest } }),
      this.#backlog.waitForWrite(indexed, ENTRY_BYTES),
    ]);
  }

  async #lookUp(speaker: Speaker, history: History): Promise<UnnamedSession | undefined> {
    const continued = await this.#continuedBy(speaker, history);
    if (continued) return { ...continued, speaker, relation: "continued" };
    const failed = await this.#bus.histories.take(keyOf(speaker, history.digestOfRequest(), ""));
    if (!failed) return undefined;
    const retried = unnamedIdentity(speaker.caller, failed.name);
    await this.#sessions.load(retried.address);
    return { ...retried, speaker, relation: "retried" };
  }

  async #continuedBy(speaker: Speaker, history: History): Promise<Identity | undefined> {
    const lastAnswer = history.messages[history.answered - 1];
    const key = lastAnswer && keyOf(speaker, history.digestOfAnswered(), digestOf(lastAnswer));
    if (!key || this.#unwritten.has(key.digest)) return undefined;
    const indexed = await this.#bus.histories.find(key);
    // A session that was stored before there was an index is named after its first user message. It is not private, so a
    // caller that reaches only its own sessions starts a new one.
    const first = history.messages.find(({ role }) => role === Role.USER);
    const name = indexed?.name ?? (first && digestOf(first));
    if (!name) return undefined;
    const identity = unnamedIdentity(speaker.caller, name);
    const state = await this.#sessions.load(identity.address);
    return isNextIn(state, history) && (indexed || holdsOnly(state, history)) ? identity : undefined;
  }
}

/**
 * Whether a request goes on from where the session stands. New words after an earlier answer may be an edit, but they
 * may also be another person's, in an app that starts everybody with the same messages.
 */
function isNextIn(state: GatewaySession, history: History): boolean {
  const { kind, from } = recognise(state, history);
  if (kind !== "continued") return kind === "retry";
  return !hasNewInput(history) || from === state.requests.at(-1);
}

/** Whether a session from before the index, which may hold the conversations of several people, holds just this one. */
function holdsOnly({ requests }: GatewaySession, { messages }: History): boolean {
  const answers = messages.filter(({ role }) => role === Role.ASSISTANT).length;
  return requests.filter(({ answer }) => answer).length <= answers && !requests.some(({ indexKey }) => indexKey);
}

/** The answer's digest is empty for a request that failed. */
function keyOf({ caller: { tenant, key }, user }: Speaker, history: string, answer: string): IndexKey {
  return { tenant, digest: indexDigest("gateway", key, user, history, answer) };
}
