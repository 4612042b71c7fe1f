import { createHash, randomBytes } from "node:crypto";
import { crc32 } from "node:zlib";
import { type Inbound, Say } from "@turnpike/contracts/inbound";
import type { Accepted, Update } from "@turnpike/contracts/session_service";
import type { ApiCall, ServiceContext } from "@turnpike/service-kit";
import { invalid } from "@turnpike/service-kit";
import { confinedTo } from "@turnpike/tenancy";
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
export function converse(
  context: ServiceContext,
  call: ApiCall,
  to: Destination,
  action: Action,
  key = "",
): AsyncGenerator<Update> {
  return converseWith(context, call, to, inbound(call, action, key));
}

/** Like `converse`, for a message that is already made. `alongside` is passed to `store`. */
export async function* converseWith(
  context: ServiceContext,
  call: ApiCall,
  to: Destination,
  message: Inbound,
  alongside?: () => Promise<void>,
): AsyncGenerator<Update> {
  const { bus } = context;
  // Subscribe before storing the message, so that normally nothing has to be read back from the log.
  using subscription = new SessionSubscription(bus, to.address, call.signal);
  subscription.startAtItem(await store(context, to, message, alongside), message.id);
  const accepted = { sessionId: to.address.sessionId, messageId: message.id, cursor: "" };
  yield { cursor: "", kind: { $case: "accepted", value: accepted } };
  yield* buildUpdates(subscription, new UpdateBuilder(to.address.sessionId, message), bus.log.generation, 0);
}

export function inbound({ caller }: ApiCall, action: Action, key: string): Inbound {
  if (key.length > MAX_KEY_LENGTH) throw invalid(`An idempotency key has at most ${MAX_KEY_LENGTH} characters.`);
  const { id, fingerprint } =
    action.$case === "say" && action.value.results
      ? identifyResults(caller.key, action.value)
      : { id: key || `${idPrefix}${(idsGiven++).toString(36)}`, fingerprint: key ? fingerprintOf(action) : 0 };
  return {
    id,
    fingerprint,
    sender: { id: caller.key, name: "", roleIds: [], isKey: true },
    keyRole: caller.role,
    isConfined: confinedTo(caller) !== undefined || undefined,
    plans: caller.limits.plans && { names: caller.limits.plans },
    action,
  };
}

/**
 * A call has one result, so a message that brings the same results and asks the same of its turn is a repeat, whatever
 * its idempotency key. The fingerprint covers only what it brings. The order of the results does not matter.
 */
function identifyResults(
  keyName: string,
  { parts, results, options, tools }: Say,
): Pick<Inbound, "id" | "fingerprint"> {
  const sorted = results?.results.toSorted((a, b) => (a.callId < b.callId ? -1 : 1));
  const content = Say.encode(Say.create({ parts, results: { results: sorted } })).finish();
  const brought = createHash("sha256").update(keyName).update(content).digest();
  const asked = Say.encode(Say.create({ options, tools })).finish();
  const digest = createHash("sha256").update(brought).update(asked).digest("hex");
  return { id: `results-${digest.slice(0, 32)}`, fingerprint: brought.readUInt32BE() };
}

/** A checksum of what a message says and asks. It tells a repeat from another use of the same idempotency key. */
function fingerprintOf(action: Action): number {
  let fingerprint = 0;
  for (const { kind } of "parts" in action.value ? action.value.parts : []) {
    const content = kind?.$case === "media" ? kind.value.source?.value : kind?.$case === "text" && kind.value;
    fingerprint = crc32(content || "", fingerprint);
  }
  if (action.$case !== "say") return fingerprint;
  // Tools that are not batched are left out, as they are from the fingerprints that format 1 stored.
  const { options, labels, tools } = action.value;
  const tags = Object.entries(labels?.tags ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  const asked = [options, labels && [labels.user, tags], tools?.batched && tools];
  return asked.some(Boolean) ? crc32(JSON.stringify(asked), fingerprint) : fingerprint;
}
