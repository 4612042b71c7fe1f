import type { Piece } from "@turnpike/chat-adapters";
import type { ApprovalAnswer } from "@turnpike/contracts/approval";

export function approvalButtons(sessionId: string, number: number): Piece["buttons"] {
  return [
    { label: "Approve", value: `approve.${sessionId}.${number}` },
    { label: "Deny", value: `deny.${sessionId}.${number}` },
  ];
}

/**
 * Parses the value of a pressed button, or returns undefined if it is not one of Turnpike's. A client can send any
 * value, so the result does not prove that such a button was shown.
 */
export function readButton(value: string): { sessionId: string; answer: ApprovalAnswer } | undefined {
  const [, verb, sessionId, number] = /^(approve|deny)\.(\w{1,64})\.(\d{1,9})$/.exec(value) ?? [];
  if (!sessionId) return undefined;
  return { sessionId, answer: { number: Number(number), approved: verb === "approve", comment: "" } };
}
