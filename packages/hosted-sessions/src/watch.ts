import { TurnpikeError } from "@turnpike/contracts/error";
import { resultsOf } from "@turnpike/contracts/parts";
import type { Update, WatchRequest } from "@turnpike/contracts/session_service";
import { type Bus, lastAdmitted, type StoredCommit } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import type { ApiCall, ServiceContext } from "@turnpike/service-kit";
import { formatCursor, parseCursor } from "./cursor.ts";
import { recordDelivery } from "./delivery.ts";
import { unknownSession } from "./ownership.ts";
import { SessionSubscription } from "./subscription.ts";
import { UpdateBuilder } from "./update-builder.ts";

export async function* watch(
  context: ServiceContext,
  { caller, signal }: ApiCall,
  { sessionId, messageId, cursor }: WatchRequest,
): AsyncGenerator<Update> {
  const { bus } = context;
  const address = { tenant: caller.tenant, sessionId };
  const { after, start } = parseCursor(bus.log.generation, cursor);
  // A new session or message is only in the inbox until it is committed. Checking the inbox before the log cannot miss
  // one that is committed in between.
  if (!(await bus.inbox.peek(address, await lastAdmitted(bus, address)))) {
    if (!(await bus.log.latest(address))) throw unknownSession(sessionId);
    if (messageId && !(await isLogged(bus, address, messageId, start))) {
      const message = `The session has no message ${JSON.stringify(messageId)}${cursor && " from this cursor on"}.`;
      throw new TurnpikeError("not_found", "unknown_message", message);
    }
  }
  using subscription = new SessionSubscription(bus, address, signal);
  subscription.startAfter(messageId ? start : after);
  const builder = new UpdateBuilder(sessionId, messageId ? { id: messageId } : undefined);
  const updates = buildUpdates(subscription, builder, bus.log.generation, after);
  yield* messageId ? recordDelivery(context, address, messageId, updates) : updates;
}

async function isLogged({ log }: Bus, address: Address, messageId: string, after: number): Promise<boolean> {
  for await (const { commit } of log.backwards(address, after)) {
    for (const { kind } of commit.events) {
      if (kind?.$case === "messageRepeated" && (kind.value.messageId ?? kind.value.first?.messageId) === messageId) {
        return true;
      }
      const isOfMessage = kind?.$case === "messageAdmitted" || kind?.$case === "messageEnded";
      if (isOfMessage && kind.value.messageId === messageId) return true;
    }
  }
  return false;
}

/** Yields a subscription's updates until the message's outcome. Commits up to `seen` are read but not yielded again. */
export async function* buildUpdates(
  subscription: SessionSubscription,
  builder: UpdateBuilder,
  generation: number,
  seen: number,
): AsyncGenerator<Update> {
  let toldUpTo = seen;
  let start: number | undefined;
  for (let notification = await subscription.next(); notification; notification = await subscription.next()) {
    if (!Array.isArray(notification)) {
      for (const kind of builder.readDelta(notification)) yield { cursor: "", kind };
      continue;
    }
    let endedAt: Map<string, number> | undefined;
    for (const { sequence, commit } of notification) {
      const lines = builder.read(commit.events);
      if (builder.repeatOf !== undefined) {
        subscription.startAfter(builder.repeatOf);
        builder.repeatOf = undefined;
        toldUpTo = 0;
        break;
      }
      if (lines.length === 0) continue;
      start ??= commit.previous;
      const cursor = formatCursor(generation, { after: sequence, start });
      for (const kind of lines) {
        const stored = kind.$case === "events" || kind.$case === "outcome";
        const update: Update = { cursor: stored ? cursor : "", kind };
        if (kind.$case === "toolCall") {
          endedAt ??= lastResults(notification);
          if ((endedAt.get(kind.value.call?.id ?? "") ?? 0) > sequence) update.callEnded = true;
          if (builder.toolsTakenOver.has(kind.value.call?.name ?? "")) update.callTakenOver = true;
        }
        if (sequence > toldUpTo || kind.$case === "outcome") yield update;
        if (kind.$case === "outcome") return;
      }
    }
  }
}

/** The sequence of each call id's last result. Every call gets a result, even one that expires or is stopped. */
function lastResults(commits: readonly StoredCommit[]): Map<string, number> {
  return new Map(
    commits.flatMap(({ sequence, commit }) =>
      commit.events
        .flatMap(({ kind }) => (kind?.$case === "nodeAdded" ? resultsOf(kind.value.message?.parts) : []))
        .map(({ callId }) => [callId, sequence] as const),
    ),
  );
}
