import type { Sender } from "@turnpike/contracts/conversation";
import type { CallOrigin } from "@turnpike/contracts/ledger";
import { callerOf, isEscalation } from "@turnpike/contracts/origin";
import type { SessionState } from "@turnpike/contracts/state";
import type { Labels } from "@turnpike/contracts/turn_options";

/** Whoever delegated the session's task, or else `asker`, or else the sender of its newest message. */
function callerOfTurn({ info, context, task }: SessionState, asker?: Sender): Partial<CallOrigin> {
  const sender = asker ?? context.findLast((node) => node.sender)?.sender;
  return task?.delegatedBy ?? (sender && callerOf(sender, info)) ?? {};
}

/**
 * The end user of a session's newest turn, or "" if it has none. In a chat it is whoever spoke last, as
 * "platform:id". If an API key spoke last, it is the user that the session belongs to.
 */
function userOf(state: SessionState, asker?: Sender): string {
  const owner = state.labels?.user ?? "";
  // An API session may hold a chat's messages by import. Their senders must not decide whose memories a turn reads.
  return state.info?.conversation?.channel === "api" ? owner : callerOfTurn(state, asker).user || owner;
}

/** The turn's end user and the session's tags, as tools and hooks are told them. Undefined if there are neither. */
export function labelsOf(state: SessionState): Labels | undefined {
  const user = userOf(state);
  return user || state.labels ? { ...state.labels, user, tags: state.labels?.tags ?? {} } : undefined;
}

/** Who a session's next model call is charged to. */
export function originOf(state: SessionState, purpose: string, asker?: Sender): CallOrigin {
  const { info, stage, labels } = state;
  const payer = state.task?.delegatedBy || asker ? undefined : state.payer;
  const key = payer ?? callerOfTurn(state, asker).key ?? "";
  const { plan = "", version = 0, category = "" } = stage?.decision ?? {};
  const escalation = isEscalation(stage?.decision) && { isEscalation: true };
  const caller = { key, user: userOf(state, asker), ...(labels && { tags: { values: labels.tags } }) };
  const origin: CallOrigin = { purpose, ...caller, agent: info?.agent ?? "", plan, version, category, ...escalation };
  if (info?.ownAgent) origin.ownAgent = true;
  return origin;
}
