import { TurnpikeError } from "@turnpike/contracts/error";
import type { Event } from "@turnpike/contracts/event";
import type { EventServiceDefinition, SessionEvents } from "@turnpike/contracts/event_service";
import { Role } from "@turnpike/contracts/message";
import type { SessionServiceDefinition, Update, WatchRequest } from "@turnpike/contracts/session_service";
import type { Client } from "./core.ts";
import type { RetryCounter } from "./retry.ts";

type Sessions = Client<typeof SessionServiceDefinition>;

/** Tracks what a watcher has received, so that the stream can resume from there after a lost connection. */
class Place {
  request: Partial<WatchRequest> | undefined;
  /** The length of the running step's text so far, in UTF-16 code units. A resumed watch sends that text again. */
  #deliveredLength = 0;
  readonly #toolCalls = new Set<string>();

  constructor(request: Partial<WatchRequest> | undefined) {
    this.request = request;
  }

  /** Records an update. Returns false if the watcher has already received it. */
  passes({ cursor, kind }: Update): boolean {
    if (cursor) this.request = { ...this.request, cursor };
    if (kind?.$case === "accepted") this.request = kind.value;
    else if (kind?.$case === "text") this.#deliveredLength += kind.value.length;
    else if (kind?.$case === "discard") this.#deliveredLength -= kind.value.length;
    else if (kind?.$case === "events") {
      if (kind.value.events.some((event) => this.#settlesText(event))) this.#deliveredLength = 0;
      this.#toolCalls.clear();
    } else if (kind?.$case === "toolCall") {
      // A commit's tool calls arrive before its cursor, so they are sent again if the connection breaks in between.
      const id = kind.value.call?.id ?? "";
      if (this.#toolCalls.has(id)) return false;
      this.#toolCalls.add(id);
    }
    return true;
  }

  *takeBackText(): Generator<Update> {
    const length = this.#deliveredLength;
    this.#deliveredLength = 0;
    if (length > 0) yield { cursor: "", kind: { $case: "discard", value: { length, restarted: true } } };
  }

  #settlesText({ kind }: Event): boolean {
    if (kind?.$case === "nodeAdded") return kind.value.message?.role === Role.ASSISTANT;
    return kind?.$case === "messageEnded" && kind.value.messageId === this.request?.messageId;
  }
}

/**
 * Yields the updates of a chat or a watch as one stream, reconnecting after failures. A chat request is retried until
 * the server accepts it. After that, the stream resumes as a watch of the accepted message.
 */
export async function* resumeUpdates(
  sessions: Sessions,
  start: { chat: Parameters<Sessions["chat"]>[0] } | { watch: Partial<WatchRequest> },
  tries: RetryCounter,
  signal: AbortSignal | undefined,
): AsyncGenerator<Update> {
  const place = new Place("watch" in start ? start.watch : undefined);
  const open = () =>
    "chat" in start && !place.request ? sessions.chat(start.chat, signal) : sessions.watch(place.request ?? {}, signal);
  for (;;) {
    try {
      for await (const update of open()) {
        tries.madeProgress();
        if (place.passes(update)) yield update;
        if (update.kind?.$case === "outcome") return;
      }
      throw endedEarly();
    } catch (error) {
      await tries.failed(error, { repeatable: true });
      yield* place.takeBackText();
    }
  }
}

/** Yields each commit exactly once and in order, reconnecting from the last cursor after a failure. */
export async function* resumeEvents(
  events: Client<typeof EventServiceDefinition>,
  after: string | undefined,
  tries: RetryCounter,
  signal: AbortSignal | undefined,
): AsyncGenerator<SessionEvents> {
  for (let cursor = after; ; ) {
    try {
      for await (const news of events.follow({ cursor }, signal)) {
        tries.madeProgress();
        cursor = news.cursor;
        yield news;
      }
      throw endedEarly();
    } catch (error) {
      await tries.failed(error, { repeatable: true });
    }
  }
}

function endedEarly(): TurnpikeError {
  return new TurnpikeError("unavailable", "unreachable", "The stream ended early.");
}
