import { MAX_DECIDER_REQUEST_BYTES } from "@turnpike/config";
import type { DecisionRequest, DigestPart, TurnDigest } from "@turnpike/contracts/decision";
import { fitHistory } from "@turnpike/routing";

/** An upper bound on the bytes that protobuf adds to frame a part, a step or a turn. */
const FRAME_BYTES = 16;
/**
 * How many characters are kept at each end of shortened input. A character is at least one byte, so shortened input is
 * still too large for any external decider.
 */
const KEPT_CHARACTERS = MAX_DECIDER_REQUEST_BYTES / 2;

/** Cuts a request to fit a NATS message of 1 MB: at most 768 KB of input, or 512 KB of input and history together. */
export function bound(request: DecisionRequest): DecisionRequest {
  const maxSize = 2 * MAX_DECIDER_REQUEST_BYTES - weighParts(request.latestUser);
  const fitted = fitHistory(request, maxSize, weighTurn);
  return maxSize < 0 ? { ...fitted, latestUser: shorten(request.latestUser) } : fitted;
}

/** Keeps the start and the end of the text, because people put their question before or after what they paste. */
function shorten(parts: readonly DigestPart[]): DigestPart[] {
  const text = parts.map(({ kind }) => (kind?.$case === "text" ? kind.value : "")).join("\n");
  const value =
    text.length > 2 * KEPT_CHARACTERS ? text.slice(0, KEPT_CHARACTERS) + text.slice(-KEPT_CHARACTERS) : text;
  return [{ kind: { $case: "text", value } }];
}

function weighTurn({ user, steps }: TurnDigest): number {
  return steps.reduce((sum, { parts }) => sum + weighParts(parts), FRAME_BYTES + weighParts(user));
}

function weighParts(parts: readonly DigestPart[]): number {
  return parts.reduce((sum, { kind }) => {
    const text = kind?.$case === "tool" ? kind.value.name + kind.value.status : (kind?.value ?? "");
    return sum + FRAME_BYTES + Buffer.byteLength(text);
  }, FRAME_BYTES);
}
