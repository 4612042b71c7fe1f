import { randomBytes } from "node:crypto";
import { crc32 } from "node:zlib";
import type { CallerTools } from "@turnpike/contracts/caller_tool";
import { type Inbound, QueueMode } from "@turnpike/contracts/inbound";
import type { Part } from "@turnpike/contracts/message";
import { isMedia, textOf } from "@turnpike/contracts/parts";
import type { Accepted, Update } from "@turnpike/contracts/session_service";
import type { ApiCall, ServiceContext } from "@turnpike/service-kit";
import { invalid } from "@turnpike/service-kit";
import { formatCursor } from "./cursor.ts";
import type { Destination } from "./destination.ts";
import { store } from "./store.ts";
import { SessionSubscription } from "./subscription.ts";
import { UpdateBuilder } from "./update-builder.ts";
import { buildUpdates } from "./watch.ts";

export type Action = NonNullable<Inbound["action"]>;

const MAX_KEY_LENGTH = 256;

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

/** Stores a message, and returns the cursor from which to watch for its answer. */
export async function send(
  context: ServiceContext,
  call: ApiCall,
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

/** Stores a message and yields its updates up to its outcome. The turn goes on even if the caller stops reading. */
export async function* converse(
  context: ServiceContext,
  call: ApiCall,
  to: Destination,
  action: Action,
  key = "",
): AsyncGenerator<Update> {
  const { bus } = context;
  const message = inbound(call, action, key);
  // Subscribe before storing the message, so that normally nothing has to be read back from the log.
  using subscription = new SessionSubscription(bus, to.address, call.signal);
  subscription.startAtItem(await store(context, to, message), message.id);
  const accepted = { sessionId: to.address.sessionId, messageId: message.id, cursor: "" };
  yield { cursor: "", kind: { $case: "accepted", value: accepted } };
  yield* buildUpdates(subscription, new UpdateBuilder(to.address.sessionId, message), bus.log.generation, 0);
}

function inbound({ caller }: ApiCall, action: Action, key: string): Inbound {
  if (key.length > MAX_KEY_LENGTH) throw invalid(`An idempotency key has at most ${MAX_KEY_LENGTH} characters.`);
  let fingerprint = 0;
  for (const { kind } of key && "parts" in action.value ? action.value.parts : []) {
    const content = kind?.$case === "media" ? kind.value.source?.value : kind?.$case === "text" && kind.value;
    fingerprint = crc32(content || "", fingerprint);
  }
  const id = key || `${idPrefix}${(idsGiven++).toString(36)}`;
  return {
    id,
    fingerprint,
    sender: { id: caller.key, name: "", roleIds: [], isKey: true },
    keyRole: caller.role,
    action,
  };
}
