import { hash } from "node:crypto";
import type { Adapter } from "@turnpike/chat-adapters";
import type { ChatAccount, Platform } from "@turnpike/config";
import type { Conversation } from "@turnpike/contracts/conversation";
import type { SendRateLimiter } from "./send-rate-limiter.ts";

/** One bot on one platform. */
export interface Account {
  readonly channel: Platform;
  readonly id: string;
  readonly tenant: string;
  readonly adapter: Adapter;
  readonly rateLimiter: SendRateLimiter;
  /** Returns the account's current settings, or undefined if it has been removed from the config. */
  settings(): ChatAccount | undefined;
}

export type Accounts = ReadonlyMap<string, Account>;

export function accountKey({ channel, accountId }: Pick<Conversation, "channel" | "accountId">): string {
  return `${channel}/${accountId}`;
}

/** Builds the idempotency key of one send, which some platforms use to recognise a repeated send. */
export function sendKey(...parts: readonly (string | number)[]): string {
  return hash("sha256", parts.join(" "), "hex").slice(0, 24);
}

export function isSameChat(one: Conversation, other: Conversation): boolean {
  return accountKey(one) === accountKey(other) && one.peerId === other.peerId && one.threadId === other.threadId;
}
