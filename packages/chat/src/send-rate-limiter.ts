import { setTimeout as sleep } from "node:timers/promises";
import type { Adapter, SendError } from "@turnpike/chat-adapters";
import type { Conversation } from "@turnpike/contracts/conversation";

const SWEEP_AT = 10_000;

/**
 * Spaces out this replica's calls to the platform for one account. Replicas do not coordinate: if together they exceed
 * the limit, the platform tells them to wait.
 */
export class SendRateLimiter {
  readonly #adapter: Adapter;
  /** For each chat, the earliest time of the next call. */
  readonly #chats = new Map<string, number>();
  #accountMs = 0;
  #previewMs = 0;

  constructor(adapter: Adapter) {
    this.#adapter = adapter;
  }

  /** Resolves when a call may be made, and counts it as made. */
  async wait(conversation: Conversation, signal: AbortSignal): Promise<void> {
    while (this.isHeld(conversation)) await sleep(this.#waitMs(conversation), undefined, { signal });
    const waitMs = this.#take(conversation);
    if (waitMs > 0) await sleep(waitMs, undefined, { signal });
  }

  isHeld(conversation: Conversation): boolean {
    return this.#waitMs(conversation) > 0;
  }

  /** Whether no call is waiting, so that an optional call such as a typing indicator would not delay a reply. */
  isIdle(conversation: Conversation): boolean {
    return !this.isHeld(conversation) && this.#accountMs <= performance.now();
  }

  /** Returns whether a draft may be posted or edited now. If so, it counts that call as made. */
  allowsPreview(conversation: Conversation): boolean {
    if (!this.isIdle(conversation) || this.#previewMs > performance.now()) return false;
    this.#previewMs = performance.now() + this.#adapter.previewGapMs;
    this.#take(conversation);
    return true;
  }

  /** Classifies a call's error. If the platform asked for a wait, the chat's next call is delayed by that long. */
  recordError(conversation: Conversation, error: unknown): SendError {
    const sendError = this.#adapter.explain(error);
    if (sendError.kind === "rate_limited") this.#hold(conversation, sendError.waitMs);
    return sendError;
  }

  #take(conversation: Conversation): number {
    const waitMs = Math.max(0, this.#accountMs - performance.now());
    this.#accountMs = performance.now() + waitMs + this.#adapter.accountGapMs;
    this.#hold(conversation, waitMs + this.#adapter.chatGapMs(conversation));
    return waitMs;
  }

  #waitMs({ peerId }: Conversation): number {
    return (this.#chats.get(peerId) ?? 0) - performance.now();
  }

  #hold({ peerId }: Conversation, forMs: number): void {
    const now = performance.now();
    if (this.#chats.size >= SWEEP_AT) for (const [id, dueMs] of this.#chats) if (dueMs < now) this.#chats.delete(id);
    this.#chats.set(peerId, Math.max(this.#chats.get(peerId) ?? 0, now + forMs));
  }
}
