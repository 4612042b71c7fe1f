import { type ApprovalEnded, type ApprovalRequested, Verdict } from "@turnpike/contracts/approval";
import type { HooksPassed } from "@turnpike/contracts/event";
import type { OpenCall, SessionState } from "@turnpike/contracts/state";

export function changeCalls(
  state: SessionState,
  callIds: readonly (string | undefined)[],
  change: Partial<OpenCall>,
): SessionState {
  const { turn } = state;
  if (!turn) return state;
  const calls = turn.calls.map((open) => (callIds.includes(open.call?.id) ? { ...open, ...change } : open));
  return { ...state, turn: { ...turn, calls } };
}

export function openApproval(state: SessionState, asked: ApprovalRequested): SessionState {
  const waiting = changeCalls(state, [asked.call?.id], { approval: asked.number });
  return { ...waiting, approvals: [...state.approvals, asked], lastApproval: asked.number };
}

export function closeApproval(state: SessionState, { number, verdict }: ApprovalEnded): SessionState {
  const open = state.turn?.calls.find(({ approval }) => approval === number);
  const answered = changeCalls(state, [open?.call?.id], { approved: verdict === Verdict.APPROVED });
  return { ...answered, approvals: state.approvals.filter((asked) => asked.number !== number) };
}

export function passHooks(state: SessionState, { callId, arguments: changed }: HooksPassed): SessionState {
  const call = state.turn?.calls.find((open) => open.call?.id === callId)?.call;
  return changeCalls(state, [callId], {
    hooks: "passed",
    call: call && { ...call, arguments: changed ?? call.arguments },
  });
}
