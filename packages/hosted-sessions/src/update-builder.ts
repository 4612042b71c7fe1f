import { Usage } from "@turnpike/contracts/attempt";
import type { Acceptance } from "@turnpike/contracts/check";
import { TurnpikeError } from "@turnpike/contracts/error";
import {
  type Event,
  type MessageAdmitted,
  type MessageEnded,
  type MessageRepeated,
  Status,
} from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { callsOf, textOf } from "@turnpike/contracts/parts";
import type { Update } from "@turnpike/contracts/session_service";
import type { TextDelta } from "@turnpike/contracts/work";

type UpdateKind = NonNullable<Update["kind"]>;

/**
 * How many text deltas are kept that arrive before the commit that starts their step. That can happen when the two take
 * different routes through a NATS cluster.
 */
const MAX_EARLY = 64;

/** Turns a session's commits and live text into the updates for a watcher of one message or of the whole session. */
export class UpdateBuilder {
  /** Set if the message turns out to be a repeat. The original message's commits then start after this sequence. */
  repeatOf: number | undefined;
  /** The names of the tools that later messages of the watched message's turn have declared. */
  readonly toolsTakenOver = new Set<string>();
  readonly #sessionId: string;
  readonly #message: { readonly id: string; readonly fingerprint?: number } | undefined;
  /** The message whose turn is followed. For a retry that has joined a turn, it is the message that the retry repeats. */
  #followedId: string | undefined;
  readonly #usage = Usage.create();
  #admitted: boolean;
  /** Whether the watcher wants the text of the running turn. */
  #inTurn: boolean;
  /** Whether another message has entered the turn after the watched one. */
  #hasLaterMessage = false;
  #epoch = 0;
  #inStep = false;
  /** Whether the turn's answer must match a schema. Its text is then the only text that the watcher gets. */
  #isStructured = false;
  /** The text of the running step that has been sent to the watcher so far. */
  #sentText = "";
  #early: TextDelta[] = [];
  #answer: Node | undefined;
  #acceptance: Acceptance | undefined;

  constructor(sessionId: string, message?: { readonly id: string; readonly fingerprint?: number }) {
    this.#sessionId = sessionId;
    this.#message = message;
    this.#followedId = message?.id;
    this.#admitted = this.#inTurn = !message;
  }

  /**
   * Returns the updates for a delta of live text. If a delta was lost, the step's later ones are ignored, and the rest
   * of its text is sent when its node is committed.
   */
  readDelta(delta: TextDelta): UpdateKind[] {
    if (delta.epoch > this.#epoch) this.#early = [...this.#early.slice(1 - MAX_EARLY), delta];
    if (!this.#inStep || delta.epoch !== this.#epoch || delta.offset !== this.#sentText.length) return [];
    this.#sentText += delta.text;
    return [{ $case: "text", value: delta.text }];
  }

  /** Returns the updates for a commit: its text, then its events, and then the outcome if the message has ended. */
  read(events: readonly Event[]): UpdateKind[] {
    const updates: UpdateKind[] = [];
    let ended: MessageEnded | undefined;
    for (const { kind } of events) {
      if (kind?.$case === "messageAdmitted" && this.#isMine(kind.value)) this.#admitted = true;
      else if (kind?.$case === "messageRepeated" && !this.#admitted && this.#isMyRepeat(kind.value)) {
        this.#followedId = kind.value.first?.messageId;
        this.repeatOf = kind.value.first?.after;
        return [];
      } else if (kind?.$case === "sessionErased" && this.#isCutShort()) {
        throw new TurnpikeError("not_found", "session_erased", "The session was erased before the answer was read.");
      } else if (kind?.$case === "messageEnded" && kind.value.messageId === this.#followedId) {
        // Only a refused message ends without having been admitted.
        if (this.#admitted || kind.value.status === Status.REFUSED) ended ??= kind.value;
      } else if (this.#admitted && !ended) this.#follow(kind, updates);
    }
    if (!this.#admitted && !ended) return [];
    if (ended?.text) updates.push({ $case: "text", value: ended.text });
    const visible = events.flatMap(forWatcher);
    const asksCaller = updates.some(({ $case }) => $case === "toolCall");
    updates.push({ $case: "events", value: { events: visible, ...(asksCaller && { usage: { ...this.#usage } }) } });
    if (ended) updates.push(this.#outcome(ended));
    else for (const delta of this.#early.splice(0)) updates.push(...this.readDelta(delta));
    return updates;
  }

  #follow(kind: Event["kind"], updates: UpdateKind[]): void {
    const joins = kind?.$case === "turnStarted" || kind?.$case === "nodeAdded";
    if (joins && kind.value.messageId === this.#followedId) this.#inTurn = true;
    if (!this.#inTurn) return;
    if (joins && this.#message && kind.value.messageId)
      this.#hasLaterMessage = kind.value.messageId !== this.#followedId;
    if (kind?.$case === "toolsDeclared" && this.#hasLaterMessage && !kind.value.batched) {
      for (const { name } of kind.value.tools) this.toolsTakenOver.add(name);
    } else if (kind?.$case === "stepStarted") {
      this.#discard(updates, true);
      this.#epoch = kind.value.epoch;
      this.#inStep = true;
      this.#isStructured = kind.value.structured === true;
    } else if (kind?.$case === "turnFinished") {
      this.#discard(updates, false);
      this.#acceptance = kind.value.acceptance;
    } else if (kind?.$case === "answerRejected") this.#addUsage(kind.value.usage);
    else if (kind?.$case === "callerAsked") updates.push({ $case: "toolCall", value: kind.value });
    else if (kind?.$case === "nodeAdded" && kind.value.message?.role === Role.ASSISTANT)
      this.#finishStep(kind.value, updates);
  }

  #finishStep(node: Node, updates: UpdateKind[]): void {
    const parts = node.message?.parts;
    const text = this.#isStructured && callsOf(parts).length > 0 ? "" : textOf(parts);
    if (!text.startsWith(this.#sentText)) this.#discard(updates, true);
    if (text.length > this.#sentText.length) updates.push({ $case: "text", value: text.slice(this.#sentText.length) });
    this.#endStep();
    this.#answer = node;
    this.#addUsage(node.usage);
  }

  #addUsage(usage: Usage | undefined): void {
    for (const key of [
      "inputTokens",
      "outputTokens",
      "cacheReadTokens",
      "cacheWriteTokens",
      "reasoningTokens",
    ] as const) {
      this.#usage[key] += usage?.[key] ?? 0;
    }
    this.#usage.estimated ||= usage?.estimated ?? false;
  }

  #discard(updates: UpdateKind[], restarted: boolean): void {
    if (this.#sentText) updates.push({ $case: "discard", value: { length: this.#sentText.length, restarted } });
    this.#endStep();
  }

  #endStep(): void {
    this.#sentText = "";
    this.#inStep = false;
  }

  /**
   * Whether an erasure that has just been read removed the watched message. A sender sees no commit from before its
   * message, so for it the answer is always yes. A watch from the start of the session may see an earlier erasure, and
   * must read on.
   */
  #isCutShort(): boolean {
    return this.#message !== undefined && (this.#admitted || this.#message.fingerprint !== undefined);
  }

  #isMyRepeat({ first, messageId }: MessageRepeated): boolean {
    return messageId ? messageId === this.#followedId : this.#isMine(first);
  }

  #isMine(admitted: MessageAdmitted | undefined): boolean {
    if (!admitted || admitted.messageId !== this.#followedId) return false;
    if (admitted.fingerprint === (this.#message?.fingerprint ?? admitted.fingerprint)) return true;
    const message = "This idempotency key was already used in the session, for a different message.";
    throw new TurnpikeError("invalid", "idempotency_key_reused", message);
  }

  #outcome({ status, failure, nodeId, text }: MessageEnded): UpdateKind {
    const answer = nodeId ? this.#answer : undefined;
    const value = {
      ...{
        sessionId: this.#sessionId,
        messageId: this.#message?.id ?? "",
        status,
        failure,
        nodeId,
        usage: this.#usage,
      },
      text: answer ? textOf(answer.message?.parts) : text,
      model: answer?.model ?? "",
      truncated: answer?.truncated ?? false,
      ...(answer?.declined && { declined: true }),
      ...(this.#acceptance && { acceptance: this.#acceptance }),
    };
    return { $case: "outcome", value };
  }
}

/** A watcher gets no leases, and no answer that its check may yet reject. */
function forWatcher(event: Event): Event[] {
  const { kind } = event;
  if (kind?.$case === "leaseTaken" || kind?.$case === "leaseReleased") return [];
  if (kind?.$case === "checkRequested") return [{ kind: { ...kind, value: { ...kind.value, answer: undefined } } }];
  return [withoutRequestRecord(event)];
}

/** A step's request record is of use only for rebuilding the request, which not every caller may do. */
export function withoutRequestRecord(event: Event): Event {
  const { kind } = event;
  if (kind?.$case !== "modelCalled" || !kind.value.request) return event;
  return { kind: { ...kind, value: { ...kind.value, request: undefined } } };
}
