import type { Part } from "@turnpike/contracts/message";
import { sealSignature } from "@turnpike/providers/signatures";

// Gemini signs its tool calls. In the Messages and Responses protocols, only reasoning has a signature field that
// clients send back. So a call's signature is sent as a hidden reasoning block that follows the call.

const MARK = "call:";

export function sealCallSignature({ kind, signature }: Part): string | undefined {
  if (kind?.$case !== "toolCall" || !signature) return undefined;
  return sealSignature({ issuer: signature.issuer, value: MARK + signature.value });
}

/** Moves each call's signature from the hidden reasoning block back to the call, and drops that block. */
export function withCallSignatures(parts: Part[]): Part[] {
  return parts.flatMap((part, index) => {
    if (part.signature?.value.startsWith(MARK)) return [];
    const next = parts[index + 1]?.signature;
    if (!next?.value.startsWith(MARK)) return part;
    return { ...part, signature: { issuer: next.issuer, value: next.value.slice(MARK.length) } };
  });
}
