import type { Part } from "@turnpike/contracts/message";
import { sealSignature } from "@turnpike/providers/signatures";

// Gemini signs its tool calls. In Messages and Responses only reasoning has a field that clients send back, so there
// a call's signature travels as hidden reasoning that follows the call.

const MARK = "call:";

export function sealCallSignature({ kind, signature }: Part): string | undefined {
  if (kind?.$case !== "toolCall" || !signature) return undefined;
  return sealSignature({ issuer: signature.issuer, value: MARK + signature.value });
}

/** Gives each call its signature back. */
export function withCallSignatures(parts: Part[]): Part[] {
  return parts.flatMap((part, index) => {
    if (part.signature?.value.startsWith(MARK)) return [];
    const next = parts[index + 1]?.signature;
    if (!next?.value.startsWith(MARK)) return part;
    return { ...part, signature: { issuer: next.issuer, value: next.value.slice(MARK.length) } };
  });
}
