import type { ButtonPress, ChatMessage, Incoming } from "@turnpike/chat-adapters";
import { KeyedMutex, retry } from "@turnpike/concurrency";
import type { Attachment } from "@turnpike/contracts/attachment";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { type Inbound, QueueMode } from "@turnpike/contracts/inbound";
import type { Part } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import type { Place } from "@turnpike/contracts/reply";
import { buildUpdates, type Destination, SessionSubscription, store, UpdateBuilder } from "@turnpike/hosted-sessions";
import { isServerFault } from "@turnpike/nats";
import { route, sessionIdOf } from "@turnpike/routing";
import type { ServiceContext } from "@turnpike/service-kit";
import { requireUse } from "@turnpike/tenancy";
import { type Account, sendKey } from "./account.ts";
import { type Access, accessOf } from "./admission.ts";
import { noteOf, whyUnreadable } from "./attachments.ts";
import { readButton } from "./buttons.ts";
import { Notices } from "./notices.ts";
import type { Pairings } from "./pairings.ts";
import { Preview } from "./preview.ts";
import type { Receipts } from "./receipts.ts";

const MAX_PENDING = 10_000;
/** How many tries of one message may fail for a reason other than an outage. */
const MAX_FAULTS = 3;
const MAX_PREVIEWS = 1000;
const LONGEST_PREVIEW_MS = 900_000;
/** Platforms do not say whether they have delivered a message before. One that is older than this may have been. */
const FIRST_DELIVERY_MS = 2000;

export interface IntakeDependencies {
  readonly context: ServiceContext;
  readonly pairings: Pairings;
  readonly receipts: Receipts;
  /** Aborts when the replica stops. */
  readonly signal: AbortSignal;
}

/**
 * Receives an account's messages. It checks the sender's access, finds the session by the bindings, and stores the
 * message. The messages of one chat are stored in the order in which they arrived. Attachments are not waited
 * for: the session asks for them once it has the message.
 */
export class Intake {
  readonly #dependencies: IntakeDependencies;
  readonly #account: Account;
  readonly #notices: Notices;
  readonly #chats = new KeyedMutex();
  readonly #pending = new Map<string, Promise<void>>();
  readonly #previews = new Set<Promise<void>>();

  constructor(dependencies: IntakeDependencies, account: Account) {
    this.#dependencies = dependencies;
    this.#account = account;
    this.#notices = new Notices(account, dependencies.context.logger, dependencies.signal);
  }

  readonly receive = (given: Incoming): Promise<void> => {
    const incoming = { ...given, conversation: { ...given.conversation, accountId: this.#account.id } };
    const id = messageIdOf(incoming);
    // A platform may time out while NATS is unreachable, and send the message again.
    const first = this.#pending.get(id);
    if (first) return first;
    if (this.#pending.size >= MAX_PENDING) {
      return Promise.reject(new TurnpikeError("unavailable", "overloaded", "Too many messages are waiting."));
    }
    const chat = `${incoming.conversation.peerId} ${incoming.conversation.threadId}`;
    const taken = this.#chats.run(chat, () => this.#persist(incoming)).finally(() => this.#pending.delete(id));
    this.#pending.set(id, taken);
    return taken;
  };

  /** Waits for the messages and draft edits that are under way. Call it after the replica's signal has aborted. */
  async settled(): Promise<void> {
    await Promise.allSettled([...this.#pending.values(), ...this.#previews]);
  }

  /**
   * Keeps retrying while NATS is unreachable, so that the chat's next message does not overtake this one. A message that
   * keeps failing for another reason is given up, because the platform holds the account's later messages behind it.
   */
  async #persist(incoming: Incoming): Promise<void> {
    const { context, signal } = this.#dependencies;
    const settings = this.#account.settings();
    const access = settings ? accessOf(settings, incoming) : "ignored";
    if (access === "ignored" || isEmpty(incoming)) return;
    const warn = (err: unknown) =>
      context.logger.warn({ err, channel: this.#account.channel }, "a chat message could not be taken in");
    let faults = 0;
    // A replica that is stopping still makes one try for each message that it has received.
    const shouldRetry = (error: unknown) =>
      !isRefusal(error) && !signal.aborted && (isTemporary(error) || ++faults < MAX_FAULTS);
    const take = () => retry(() => this.#take(incoming, access), { shouldRetry, onRetry: warn });
    try {
      if (Date.now() - (incoming.sentMs ?? 0) < FIRST_DELIVERY_MS) return await take();
      const key = messageIdOf(incoming);
      await context.bus.nats.crashGuard.run({ key, name: `The chat message ${key}` }, signal, async (attempt) => {
        if (!attempt.failure) await take();
        else if (access === "addressed" && !attempt.mustDrop) this.#notify(incoming, attempt.failure.message);
      });
    } catch (error) {
      if (!isRefusal(error) && faults < MAX_FAULTS) throw error;
      warn(error);
      const failure = isRefusal(error) ? error : notTakenIn(incoming);
      if (failure !== error) context.bus.nats.crashGuard.report(failure);
      if (access !== "overheard") this.#notify(incoming, failure.message);
    }
  }

  async #take(given: Incoming, access: Access): Promise<void> {
    const { context } = this.#dependencies;
    const { tenant, adapter } = this.#account;
    const name = given.sender.name || ((await adapter.nameOf?.(given.sender.id)) ?? "");
    const incoming = { ...given, sender: { ...given.sender, name } };
    if (access === "stranger" && !(await this.#isPaired(incoming))) return;

    const { conversation, sender, parentPeer } = incoming;
    const { agent, sessionId, identity } = route(context.config(), { tenant, conversation, sender, parentPeer });
    const address = { tenant, sessionId };
    const to = { address, session: { agent, name: identity, conversation } };
    const author = identity ? { ...sender, channel: conversation.channel } : sender;
    const message = { id: messageIdOf(incoming), fingerprint: 0, sender: author, action: undefined };
    if (incoming.type === "press") return this.#press(incoming, to, message);
    requireUse(context.config(), { tenant }, "agents", agent);

    const overheard = access === "overheard" || undefined;
    const canTranscribe = Boolean(context.config().transcription);
    const files: Attachment[] = [];
    const notes: Part[] = [];
    for (const attachment of incoming.attachments) {
      const reason = overheard ? "it was not sent to you" : whyUnreadable(attachment, canTranscribe);
      if (reason) notes.push(noteOf(attachment, reason));
      else files.push(attachment);
    }
    // A message that only mentions the bot is taken as a question about the messages before it.
    const text = incoming.text || (incoming.attachments.length === 0 && "(mentions you)");
    const parts = text ? [textPart(text), ...notes] : notes;
    const attachments = files.length > 0 ? { files } : undefined;
    const replaces = incoming.revision && messageIdOf({ ...incoming, revision: undefined });
    const value = { parts, mode: QueueMode.UNSPECIFIED, literal: false, overheard, replaces, attachments };
    const said: Inbound = { ...message, action: { $case: "say", value } };
    if (overheard) await store(context, to, said);
    else await this.#ask(to, said, placeOf(incoming));
  }

  /** Stores a message, and shows a preview of its turn in the background. */
  async #ask(to: Destination, message: Inbound, place: Place): Promise<void> {
    const { context, receipts, signal } = this.#dependencies;
    const { bus, logger } = context;
    if (this.#previews.size >= MAX_PREVIEWS) return void (await store(context, to, { ...message, place }));
    // Subscribe before storing the message, so that the start of the answer's text is not missed.
    const subscription = new SessionSubscription(
      bus,
      to.address,
      AbortSignal.any([signal, AbortSignal.timeout(LONGEST_PREVIEW_MS)]),
    );
    const stored = store(context, to, { ...message, place });
    const onError = (error: unknown) => logger.debug({ cause: describeError(error) }, "a draft was not shown");
    const preview = stored
      .then((sequence) => {
        subscription.startAtItem(sequence, message.id);
        const updates = buildUpdates(
          subscription,
          new UpdateBuilder(to.address.sessionId, message),
          bus.log.generation,
          0,
        );
        return new Preview(this.#account, receipts, to.address, message.id, place).follow(updates, onError);
      })
      .catch(onError)
      .finally(() => {
        subscription[Symbol.dispose]();
        this.#previews.delete(preview);
      });
    this.#previews.add(preview);
    await stored;
  }

  /**
   * Handles a press of an approval button. It may only reach a session of the chat in which it was pressed. That
   * session may be any agent's, because bindings by role can send the members of one chat to different agents.
   */
  async #press(press: ButtonPress, routed: Destination, message: Inbound): Promise<void> {
    const { context } = this.#dependencies;
    const { tenant } = this.#account;
    const button = readButton(press.value);
    const ofChat = Object.keys(context.config().agents).map((agent) => sessionIdOf(tenant, agent, press.conversation));
    if (!button || ![routed.address.sessionId, ...ofChat].includes(button.sessionId)) return;
    const address = { tenant, sessionId: button.sessionId };
    if (!(await context.bus.log.head(address))) return;
    const action = { $case: "approval", value: button.answer } as const;
    await store(context, { address }, { ...message, action, place: placeOf(press) });
  }

  async #isPaired(incoming: Incoming): Promise<boolean> {
    const pairing = await this.#dependencies.pairings.request(this.#account, incoming.sender);
    if (pairing?.status === "pending") {
      const command = `turnpike pairing approve ${pairing.code}`;
      this.#notify(incoming, `I do not know you yet. Ask my operator to run \`${command}\` within the hour.`);
    }
    return pairing?.status === "approved";
  }

  #notify(incoming: Incoming, markdown: string): void {
    const key = sendKey(messageIdOf(incoming));
    this.#notices.notify({ place: placeOf(incoming), senderId: incoming.sender.id, markdown, key });
  }
}

/**
 * Returns an id that is the same each time the platform delivers the message. An edit's id is that of the original
 * message, followed by "#" and the revision.
 */
function messageIdOf(incoming: ButtonPress | ChatMessage): string {
  const { channel, accountId, peerId } = incoming.conversation;
  const revision = incoming.type === "message" && incoming.revision ? `#${incoming.revision}` : "";
  return `${channel}:${accountId}:${peerId}:${incoming.id}${revision}`;
}

function placeOf({ type, conversation, id, sender }: Incoming): Place {
  return { conversation, messageId: type === "message" ? id : "", senderId: sender.id };
}

/** An error that another try cannot overcome, and that the sender should be told of. */
function isRefusal(error: unknown): error is TurnpikeError {
  return error instanceof TurnpikeError && error.kind !== "unavailable" && error.kind !== "internal";
}

/** Whether an error says nothing about the message, because something that every message needs is unavailable. */
function isTemporary(error: unknown): boolean {
  if (!(error instanceof TurnpikeError)) return isServerFault(error);
  // `store` reports every error that it does not know under this code.
  return error.code === "not_stored" ? isTemporary(error.cause) : error.kind === "unavailable";
}

function notTakenIn(incoming: Incoming): TurnpikeError {
  const message = `The chat message ${messageIdOf(incoming)} was given up, because every try to store it failed. The log of ingress has the cause.`;
  return new TurnpikeError("internal", "intake_failed", message);
}

/** Whether a message has nothing to answer, such as a notice that somebody has joined. */
function isEmpty(incoming: Incoming): boolean {
  return incoming.type === "message" && !incoming.text && !incoming.mentioned && incoming.attachments.length === 0;
}
