import { type ApprovalAnswer, type ApprovalRequested, Verdict } from "@turnpike/contracts/approval";
import type { Sender } from "@turnpike/contracts/conversation";
import type { Inbound } from "@turnpike/contracts/inbound";
import type { ToolCall } from "@turnpike/contracts/message";
import type { Recorder } from "../recorder.ts";
import { endCall } from "./results.ts";

export function requestApproval(recorder: Recorder, call: ToolCall | undefined): void {
  const { state, policy, context } = recorder;
  recorder.record("approvalRequested", {
    number: state.lastApproval + 1,
    call,
    deadlineMs: context.nowMs + policy.agent.approval.timeoutMs,
    requester: state.context.find(({ turn, sender }) => sender && turn === state.turn?.number)?.sender,
  });
}

export function answerApproval(recorder: Recorder, message: Inbound, answer: ApprovalAnswer): void {
  const { number, approved, comment } = answer;
  const asked = recorder.state.approvals.find((approval) => approval.number === number);
  // The expiry timer may fire late, so check the deadline here too.
  if (!asked || asked.deadlineMs <= recorder.context.nowMs) {
    if (number > 0 && number <= recorder.state.lastApproval) {
      const text = `Approval ${number} no longer waits: it was answered or withdrawn, or it expired.`;
      recorder.refuse(message.id, "approval_ended", text);
    } else recorder.refuse(message.id, "unknown_approval", `This session has no approval ${number}.`);
  } else if (!isEntitled(recorder, message, asked)) {
    const others = "Those in `approval.by` may, and so may an admin key with `turnpike approval approve`.";
    recorder.refuse(message.id, "not_entitled", `You may not answer approval ${number}. ${others}`);
  } else {
    endApproval(recorder, asked, approved ? Verdict.APPROVED : Verdict.DENIED, message.sender, comment);
    recorder.reply(message.id, `${approved ? "Approved" : "Denied"} ${asked.call?.name}.`);
  }
}

/**
 * Handles `/approve NUMBER` and `/deny NUMBER`. The number is required, because the pending approvals may have changed
 * since the person read the request.
 */
export function answerByCommand(recorder: Recorder, message: Inbound, approved: boolean, argument: string): void {
  const [, number, comment = ""] = /^#?(\d{1,9})(?:\s+(.*))?$/s.exec(argument) ?? [];
  const waiting = recorder.state.approvals.map(
    ({ number, call }) => `Send /${approved ? "approve" : "deny"} ${number} for ${call?.name}.`,
  );
  if (number) answerApproval(recorder, message, { number: Number(number), approved, comment });
  else recorder.refuse(message.id, "bad_command", waiting.join("\n") || "Nothing waits for approval.");
}

/** Ends an approval with a verdict. If it was denied or has expired, the tool call ends with a result that says why. */
export function endApproval(
  recorder: Recorder,
  { number }: ApprovalRequested,
  verdict: Verdict,
  approver?: Sender,
  comment = "",
): void {
  const open = recorder.state.turn?.calls.find(({ approval }) => approval === number);
  recorder.record("approvalEnded", { number, verdict, approver, comment });
  if (!open) return;
  if (verdict === Verdict.EXPIRED) endCall(recorder, open, "Refused: nobody approved this call in time.", false);
  if (verdict === Verdict.DENIED) {
    endCall(recorder, open, `Refused: a person denied this call. ${comment}`.trim(), false);
  }
}

export function withdrawApprovals(recorder: Recorder): void {
  for (const asked of recorder.state.approvals) endApproval(recorder, asked, Verdict.WITHDRAWN);
}

function isEntitled({ state, policy }: Recorder, message: Inbound, { requester }: ApprovalRequested): boolean {
  const { sender, keyRole, action } = message;
  const channel = (message.place ?? state.info)?.conversation?.channel;
  const { by } = policy.agent.approval;
  if (!sender?.id) return false;
  if (by.includes("requester") && sender.id === requester?.id && Boolean(keyRole) === (channel === "api")) return true;
  // A program may pass its users' text on under its own key, so a typed command never has the key's authority.
  if (keyRole) return action?.$case === "approval" && (keyRole === "admin" || by.includes(`key:${sender.id}`));
  const names = [sender.id, ...sender.roleIds.map((role) => `role:${role}`)];
  return names.some((name) => by.includes(`${channel}:${name}`));
}
