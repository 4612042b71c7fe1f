// What an MCP call must respect of the work that its ids name. A model chooses those ids, and it may be mistaken or misled.
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Node } from "@turnpike/contracts/node";
import type { SessionState } from "@turnpike/contracts/state";
import type { Labels } from "@turnpike/contracts/turn_options";
import { AnswerDelivery, reachesSession } from "@turnpike/hosted-sessions";
import { HostedSessionStore } from "@turnpike/hosted-sessions/session-store";
import type { Address } from "@turnpike/nats";
import type { ServiceContext } from "@turnpike/service-kit";
import type { ToolCall } from "./tool.ts";

/** Throws if a call and the work that it names have different end users. */
export function requireSameUser(call: ToolCall, work: Labels | undefined): void {
  if (!call.labels.user || !work?.user || call.labels.user === work.user) return;
  throw new TurnpikeError("conflict", "user_mismatch", "That session or task belongs to another user.");
}

/** The state of a session that the call may use. Undefined unless it is a hosted session that the caller reaches, and has a commit. */
export async function ownSession(
  { bus, logger }: ServiceContext,
  call: ToolCall,
  sessionId: string,
): Promise<SessionState | undefined> {
  const address = { tenant: call.caller.tenant, sessionId };
  if (!(await reachesSession(bus, call.caller, sessionId)) || (await bus.log.kindOf(address)) !== "hosted")
    return undefined;
  const store = new HostedSessionStore(bus, (err) => logger.warn({ err }, "a snapshot could not be used"));
  const { state } = await store.load(address);
  requireSameUser(call, state.labels);
  return state;
}

/**
 * Stops repeats from joining the messages that an API key has gone on without. A model often leaves an answer unfetched,
 * and its "Yes" to a later question must not get the answer to the earlier "Yes".
 */
export async function closePassedMessages(
  context: ServiceContext,
  address: Address,
  { awaited, context: nodes }: SessionState,
  key: string,
): Promise<void> {
  const own = nodes.filter(({ sender }) => sender?.isKey && sender.id === key);
  const isDelivered = (node: Node) =>
    !awaited.some(({ messageId, hasAnswer, leftMs }) => messageId === node.messageId && (!hasAnswer || leftMs));
  const wentOnAtMs = own.findLast(isDelivered)?.timeMs ?? 0;
  const delivery = new AnswerDelivery(context, address);
  for (const { messageId, leftMs } of awaited) {
    const isPassed = leftMs > 0 && leftMs < wentOnAtMs && own.some((node) => node.messageId === messageId);
    if (isPassed) await delivery.markAnswered(messageId);
  }
}
