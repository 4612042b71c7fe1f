import type { Part, Signature } from "@turnpike/contracts/message";
import type { CandidateSettings } from "./protocol.ts";

/** Encodes a signature as text for a client to send back verbatim. The text names the issuer, so no state is kept. */
export function sealSignature({ issuer, value }: Signature): string {
  return `tp1.${issuer}.${value}`;
}

/** Undoes `sealSignature`. Undefined for anything else. */
export function openSignature(sealed: unknown): Signature | undefined {
  if (typeof sealed !== "string") return undefined;
  const [seal, issuer] = /^tp1\.([\w-]{8})\./.exec(sealed) ?? [];
  // A signature that was streamed in pieces has the prefix on each piece.
  return seal && issuer ? { issuer, value: sealed.replaceAll(seal, "") } : undefined;
}

/** A part's signature, if this is the endpoint that issued it. */
export function ownSignature(
  { signature }: Pick<Part, "signature">,
  { target }: CandidateSettings,
): string | undefined {
  return signature?.issuer === target.endpoint.id ? signature.value : undefined;
}

/**
 * The value to send for a signature in a passed-through request, or undefined if another endpoint issued it. A
 * signature without Turnpike's prefix never came through Turnpike, and is sent unchanged.
 */
export function returnedSignature(sealed: string | undefined, settings: CandidateSettings): string | undefined {
  const signature = openSignature(sealed);
  return signature ? ownSignature({ signature }, settings) : sealed;
}
