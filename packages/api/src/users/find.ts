import type { Inbound } from "@turnpike/contracts/inbound";
import { chatUser } from "@turnpike/contracts/origin";
import type { SessionState } from "@turnpike/contracts/state";
import type { InboxItem } from "@turnpike/contracts/work";
import { HostedSessionStore } from "@turnpike/hosted-sessions/session-store";
import type { Address } from "@turnpike/nats";
import type { EndUser, UserSession } from "@turnpike/projections";
import type { ApiContext } from "../context.ts";

/**
 * The sessions that a user has a part in, by their logs. Each page waits for the projector to reach the tenant's newest
 * commit, and throws if it does not, so a projector that lags cannot hide a session.
 */
export async function* sessionsOf({ projections }: ApiContext, user: EndUser): AsyncGenerator<UserSession> {
  for (let afterId = ""; ; ) {
    const page = await projections.userSessions(user, afterId);
    const last = page.at(-1);
    if (!last) return;
    yield* page;
    afterId = last.session.id;
  }
}

export interface WaitingMessage {
  readonly address: Address;
  readonly sequence: number;
  readonly message: Inbound;
  /** Whether anybody else has a part in the session. */
  readonly isShared: boolean;
}

/**
 * The user's messages that are still in an inbox, where no projection sees them. A message leaves its inbox only once
 * it is in the log, so reading these before `sessionsOf` misses none.
 */
export async function* waitingMessagesOf(
  { context }: ApiContext,
  { tenant, names }: EndUser,
): AsyncGenerator<WaitingMessage> {
  const { bus, logger } = context;
  const store = new HostedSessionStore(bus, (err) => logger.warn({ err }, "a snapshot could not be used"));
  const firstNamed = new Map<string, string>();
  for await (const { address, sequence, value } of bus.inbox.itemsOf(tenant)) {
    if (value.input?.$case !== "message") continue;
    const message = value.input.value;
    const named = namedBy(message);
    if (named && !firstNamed.has(address.sessionId)) firstNamed.set(address.sessionId, named);
    if (names.includes(authorOf(message, value))) yield { address, sequence, message, isShared: isInGroup(message) };
    else if (names.includes(named)) {
      // A message that its session is going to refuse must not get somebody else's session erased.
      const { state } = await store.load(address);
      const owner = state.labels?.user || firstNamed.get(address.sessionId);
      // A key may name a user in a chat's session, which is then the chat's members' too.
      const isShared = state.chat !== undefined;
      if (owner === named && !isRefusedImport(state, message)) yield { address, sequence, message, isShared };
    }
  }
}

/** The user that a message asks its session to belong to, or "". */
function namedBy({ action, labels }: Inbound): string {
  if (action?.$case === "assignment") return action.value.task?.labels?.user ?? "";
  return (action?.$case === "say" ? action.value.labels : labels)?.user ?? "";
}

/** The chat user who wrote a message, or whose turn delegated it, or "". */
function authorOf({ action, sender, place, keyRole }: Inbound, { session }: InboxItem): string {
  if (action?.$case === "assignment") return action.value.task?.delegatedBy?.user ?? "";
  const channel = (place ?? session)?.conversation?.channel;
  return sender && channel && !keyRole ? chatUser(channel, sender.id) : "";
}

function isInGroup({ action, place }: Inbound): boolean {
  if (action?.$case === "say" && action.value.overheard) return true;
  return (place?.conversation?.peerKind ?? "direct") !== "direct";
}

function isRefusedImport({ lastNode, leafId }: SessionState, { action }: Inbound): boolean {
  return action?.$case === "import" && (lastNode > 0 || leafId !== "");
}
