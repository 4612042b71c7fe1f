import { TurnpikeError } from "@turnpike/contracts/error";

const MAX_NAME_LENGTH = 512;

/** Throws if the name that a caller gave its session is too long. */
export function checkSessionName(name: string): void {
  if (name.length <= MAX_NAME_LENGTH) return;
  throw new TurnpikeError("invalid", "invalid_request", `A session's name has at most ${MAX_NAME_LENGTH} characters.`);
}
