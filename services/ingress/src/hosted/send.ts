import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32 } from "node:zlib";
import type { CallerTools } from "@turnpike/contracts/caller_tool";
import { describeError, type ErrorKind, TurnpikeError } from "@turnpike/contracts/error";
import { Status } from "@turnpike/contracts/event";
import { type Inbound, QueueMode } from "@turnpike/contracts/inbound";
import type { Part } from "@turnpike/contracts/message";
import { isMedia, textOf } from "@turnpike/contracts/parts";
import type { Accepted, Outcome, Update } from "@turnpike/contracts/session_service";
import { type Address, FORMAT, isFull, storeMedia } from "@turnpike/log";
import { type Call, faultPoint, type ServiceContext } from "@turnpike/service";
import { parseCommand } from "@turnpike/session";
import { forCaller, invalid } from "../errors.ts";
import { formatCursor } from "./cursor.ts";
import type { Destination } from "./destination.ts";
import { Feed } from "./feed.ts";
import { Narrator } from "./narrator.ts";
import { transcribe } from "./transcribe.ts";
import { narrate } from "./watch.ts";

export type Action = NonNullable<Inbound["action"]>;

const MAX_KEY_LENGTH = 256;
/** Long enough for a NATS cluster to elect a leader. */
const STORE_PATIENCE_MS = 10_000;
const RETRY_MS = 250;

const idPrefix = randomBytes(6).toString("hex");
let idsGiven = 0;

export function sayAction(
  parts: Part[],
  mode: QueueMode = QueueMode.UNSPECIFIED,
  literal = false,
  tools?: CallerTools,
): Action {
  if (!parts.some(isMedia) && textOf(parts).trim() === "") throw invalid("The message is empty.");
  checkMedia(parts);
  return { $case: "say", value: { parts, mode, literal, tools } };
}

export function checkMedia(parts: readonly Part[]): void {
  for (const { source, mimeType } of parts.flatMap(({ kind }) => (kind?.$case === "media" ? [kind.value] : []))) {
    if (source?.$case === "url" || (source?.$case === "data" && mimeType)) continue;
    throw invalid("An attachment needs a url, or data and a MIME type.");
  }
}

/** Stores a message, and says where a watch for its answer starts. */
export async function send(
  context: ServiceContext,
  call: Call,
  to: Destination,
  action: Action,
  key = "",
): Promise<Accepted> {
  const { log } = context.bus;
  const message = inbound(call, action, key);
  const after = (await log.head(to.address))?.sequence ?? 0;
  await store(context, to, message);
  const cursor = formatCursor(log.generation, { after, start: after });
  return { sessionId: to.address.sessionId, messageId: message.id, cursor };
}

/** Stores a message and follows it to its outcome. Leaving early does not stop the turn. */
export async function* converse(
  context: ServiceContext,
  call: Call,
  to: Destination,
  action: Action,
  key = "",
): AsyncGenerator<Update> {
  const { bus } = context;
  const message = inbound(call, action, key);
  // It listens before the message is stored, so that normally it has nothing to read back.
  using feed = new Feed(bus, to.address, call.signal);
  feed.startAtItem(await store(context, to, message), message.id);
  const accepted = { sessionId: to.address.sessionId, messageId: message.id, cursor: "" };
  yield { cursor: "", kind: { $case: "accepted", value: accepted } };
  yield* narrate(feed, new Narrator(to.address.sessionId, message), bus.log.generation, 0);
}

/** Waits for the end of a conversation, and throws unless it went well. */
export async function outcomeOf(updates: AsyncIterable<Update>): Promise<Outcome> {
  for await (const { kind } of updates) {
    if (kind?.$case !== "outcome") continue;
    if (kind.value.status === Status.COMPLETED) return kind.value;
    throw errorOf(kind.value);
  }
  throw new TurnpikeError("unavailable", "no_outcome", "The watch ended before the message did.");
}

const KIND_OF_FAILURE: Record<string, ErrorKind> = {
  queue_full: "exhausted",
  budget_spent: "exhausted",
  session_exists: "conflict",
  approval_ended: "conflict",
  call_ended: "conflict",
  unknown_approval: "not_found",
  not_entitled: "forbidden",
  hook_denied: "forbidden",
  hook_aborted: "forbidden",
  context_too_large: "invalid",
  ineligible: "invalid",
  bad_request: "invalid",
};

export function errorOf({ status, failure }: Outcome): TurnpikeError {
  const { code = "failed", message = "The turn failed." } = failure ?? {};
  const byStatus = status === Status.STOPPED ? "conflict" : status === Status.REFUSED ? "invalid" : "unavailable";
  return new TurnpikeError(KIND_OF_FAILURE[code] ?? byStatus, code, message);
}

function inbound({ caller }: Call, action: Action, key: string): Inbound {
  if (key.length > MAX_KEY_LENGTH) throw invalid(`An idempotency key has at most ${MAX_KEY_LENGTH} characters.`);
  let fingerprint = 0;
  for (const { kind } of key && "parts" in action.value ? action.value.parts : []) {
    const content = kind?.$case === "media" ? kind.value.source?.value : kind?.$case === "text" && kind.value;
    fingerprint = crc32(content || "", fingerprint);
  }
  const id = key || `${idPrefix}${(idsGiven++).toString(36)}`;
  return { id, fingerprint, sender: { id: caller.key, name: "", roleIds: [] }, keyRole: caller.role, action };
}

/**
 * The door for every message to a hosted agent. Returns the inbox sequence, or throws if the tenant is past a limit.
 * A try whose answer was lost may have been stored too; the session sees one repeat.
 */
export async function store(
  context: ServiceContext,
  { address, session }: Destination,
  given: Inbound,
): Promise<number> {
  const { bus, limits } = context;
  let message = given;
  let isLetIn = endsWork(message);
  const giveUpAt = Date.now() + STORE_PATIENCE_MS;
  faultPoint("ingress.before-store");
  for (;;) {
    try {
      if (!isLetIn) {
        await limits.admit(address.tenant);
        await limits.reserve(address.tenant);
        isLetIn = true;
        if (context.config().transcription) message = await withTranscripts(context, given);
      }
      const value = await withStoredMedia(bus, address, message);
      const sequence = await bus.inbox.push(address, { format: FORMAT, session, input: { $case: "message", value } });
      faultPoint("ingress.after-store");
      limits.stored(sequence);
      // A runner with no room pulls nothing, so it has to be told of a stop.
      if (isStop(message)) bus.live.nudge("runners", { ...address, cancelled: [] });
      return sequence;
    } catch (cause) {
      if (cause instanceof TurnpikeError || isFull(cause)) throw forCaller(cause, context);
      if (Date.now() < giveUpAt) await sleep(RETRY_MS);
      else {
        const text = `NATS did not confirm the message (${describeError(cause)}). Send it again with the same idempotency key.`;
        throw new TurnpikeError("unavailable", "not_stored", text, { cause });
      }
    }
  }
}

/** A stop, or an answer that a turn is waiting for. No limit keeps those out. */
function endsWork({ action }: Inbound): boolean {
  if (action?.$case !== "say") return ["stop", "approval", "result"].includes(action?.$case ?? "");
  return /^\s*\/(stop|approve|deny)\b.{0,1000}$/is.test(textOf(action.value.parts)) && !!parseCommand(action.value);
}

function isStop({ action }: Inbound): boolean {
  return action?.$case === "stop" || (action?.$case === "say" && /^\s{0,8}\/stop/i.test(textOf(action.value.parts)));
}

async function withTranscripts(context: ServiceContext, message: Inbound): Promise<Inbound> {
  const { action } = message;
  if (action?.$case !== "say") return message;
  const parts = await Promise.all(action.value.parts.map((part) => transcribe(context, part)));
  return { ...message, action: { ...action, value: { ...action.value, parts } } };
}

async function withStoredMedia(bus: ServiceContext["bus"], address: Address, message: Inbound): Promise<Inbound> {
  const { action } = message;
  if (action?.$case === "say" && action.value.parts.some(isMedia)) {
    const parts = await storeMedia(bus, address, action.value.parts);
    return { ...message, action: { ...action, value: { ...action.value, parts } } };
  }
  if (action?.$case === "result" && action.value.result) {
    const result = { ...action.value.result, parts: await storeMedia(bus, address, action.value.result.parts) };
    return { ...message, action: { ...action, value: { ...action.value, result } } };
  }
  return message;
}
