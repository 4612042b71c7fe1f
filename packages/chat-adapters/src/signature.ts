import { hash, timingSafeEqual } from "node:crypto";
import { TurnpikeError } from "@turnpike/contracts/error";

/** Throws unless a webhook's signature header equals the expected value. The comparison takes constant time. */
export function requireSignature(given: string | string[] | undefined, expected: string): void {
  const digest = (text: string) => hash("sha256", text, "buffer");
  if (typeof given === "string" && timingSafeEqual(digest(given), digest(expected))) return;
  throw new TurnpikeError("unauthenticated", "bad_signature", "The request's signature is missing or wrong.");
}
