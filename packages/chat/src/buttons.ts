import type { Piece } from "@turnpike/chat-adapters";
import type { ApprovalAnswer } from "@turnpike/contracts/approval";

export function approvalButtons(sessionId: string, number: number): Piece["buttons"] {
  return [
    { label: "Approve", value: `approve.${sessionId}.${number}` },
    { label: "Deny", value: `deny.${sessionId}.${number}` },
  ];
}

/** Undefined for a value that no button of Turnpike's has. A client can send any, so it proves nothing. */
export function readButton(value: string): { sessionId: string; answer: ApprovalAnswer } | undefined {
  const [, verb, sessionId, number] = /^(approve|deny)\.(\w{1,64})\.(\d{1,9})$/.exec(value) ?? [];
  if (!sessionId) return undefined;
  return { sessionId, answer: { number: Number(number), approved: verb === "approve", comment: "" } };
}
