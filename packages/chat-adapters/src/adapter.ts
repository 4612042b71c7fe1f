import type { IncomingHttpHeaders } from "node:http";
import type { Conversation, Sender } from "@turnpike/contracts/conversation";
import type { Place } from "@turnpike/contracts/reply";
import type { Peer } from "@turnpike/contracts/route";
import type { Dialect } from "./markdown/dialect.ts";

/** Translates between one account of a chat platform and Turnpike. It keeps no queue, and never tries twice. */
export interface Adapter {
  readonly dialect: Dialect;
  /** The least time between two calls of the account, in any chats. */
  readonly accountGapMs: number;
  /** The same for the edits of drafts. */
  readonly previewGapMs: number;
  /** How long a typing sign lasts. */
  readonly typingMs: number;
  /** The least time between two calls in one chat. */
  chatGapMs(conversation: Conversation): number;

  /** Runs on one replica at a time, until the signal aborts. It rejects when the connection is lost. */
  listen(line: ListenerContext, signal: AbortSignal): Promise<void>;
  /** Present when the platform calls Turnpike, on any replica. Resolves with the body of the acknowledgement. */
  readonly webhook: ((call: WebhookCall, receive: Receive) => Promise<string>) | undefined;

  /** Resolves with the new message's id. */
  post(place: Place, piece: Piece, send: SendOptions): Promise<string>;
  upload(place: Place, file: File, send: SendOptions): Promise<string>;
  edit(conversation: Conversation, messageId: string, text: string): Promise<void>;
  remove(conversation: Conversation, messageId: string): Promise<void>;
  showTyping(place: Place): Promise<void>;
  /** For a platform whose messages do not say what their sender is called. It never rejects. */
  nameOf?(userId: string): Promise<string | undefined>;
  /** What an error of any of the calls above means. */
  explain(error: unknown): SendError;
}

/** No call of a platform is waited for longer than this, unless it is a poll or moves a file. */
export const CALL_TIMEOUT_MS = 10_000;
export const FILE_TIMEOUT_MS = 60_000;

/** Resolves once the message is stored or deliberately dropped. Only then may the platform be acknowledged. */
export type Receive = (incoming: Incoming) => Promise<void>;

/** What a listening adapter is connected to. */
export interface ListenerContext {
  readonly receive: Receive;
  /** What was last given to `remember`, on any replica. */
  readonly cursor: string;
  remember(cursor: string): void;
  /** Says why nothing can be heard, or with no reason that it can. */
  report(disconnectReason?: string): void;
}

export interface WebhookCall {
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export type Incoming = ChatMessage | ButtonPress;

interface Origin {
  /** Its account is left for the receiver to fill in. */
  readonly conversation: Conversation;
  /** The chat that holds the conversation, where a thread is a chat of its own. */
  readonly parentPeer?: Peer | undefined;
  readonly sender: Sender;
  /** The platform's id, unique within the chat. */
  readonly id: string;
}

export interface ChatMessage extends Origin {
  readonly type: "message";
  /** Present on an edit, and different for each. */
  readonly revision?: string | undefined;
  /** Without the mention of the bot. */
  readonly text: string;
  /** It mentions the bot, or replies to it. */
  readonly mentioned: boolean;
  readonly attachments: readonly Attachment[];
}

/** Somebody pressed a button. */
export interface ButtonPress extends Origin {
  readonly type: "press";
  readonly value: string;
}

/** It is fetched only for a message that has been let in. */
export interface Attachment {
  readonly name: string;
  readonly mimeType: string;
  readonly bytes: number;
  fetch(): Promise<Response>;
}

/** One message's worth of text, in the adapter's dialect. */
export interface Piece {
  readonly text: string;
  readonly buttons?: readonly { readonly label: string; readonly value: string }[] | undefined;
}

export interface SendOptions {
  /** At most 25 characters, and the same for every try. */
  readonly key: string;
  /** When it was first due, if an earlier try may have arrived. */
  readonly inDoubtSinceMs?: number | undefined;
}

export type SendError = { readonly message: string } & (
  | { readonly kind: "rate_limited"; readonly waitMs: number }
  /** The call had no effect, and would have none if it were made again. */
  | { readonly kind: "refused" }
  /** The call may or may not have had its effect. */
  | { readonly kind: "unknown" }
);
