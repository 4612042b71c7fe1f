import type { Part, Signature } from "@turnpike/contracts/message";
import type { CandidateSettings } from "./protocol.ts";

/** A signature as text for a client that sends it back verbatim. It names its issuer, so no state need be kept. */
export function sealSignature({ issuer, value }: Signature): string {
  return `tp1.${issuer}.${value}`;
}

/** Undoes `sealSignature`. Undefined for anything else. */
export function openSignature(sealed: unknown): Signature | undefined {
  if (typeof sealed !== "string") return undefined;
  const [seal, issuer] = /^tp1\.([\w-]{8})\./.exec(sealed) ?? [];
  // A signature that was streamed in pieces has a seal on each.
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
 * What to send for a signature in a client's own request, or undefined if another endpoint issued it.
 * One without a seal never came through Turnpike, and is the client's own business.
 */
export function returnedSignature(sealed: string | undefined, settings: CandidateSettings): string | undefined {
  const signature = openSignature(sealed);
  return signature ? ownSignature({ signature }, settings) : sealed;
}
