import { TurnpikeError } from "@turnpike/contracts/error";

/** Names one session. */
export interface Address {
  readonly tenant: string;
  readonly sessionId: string;
}

const SAFE_TOKEN = /^[\w-]{1,64}$/;

/** The last two tokens of a session's subjects. Checking here keeps wildcards and spaces out of every subject. */
export function addressKey({ tenant, sessionId }: Address): string {
  if (SAFE_TOKEN.test(tenant) && SAFE_TOKEN.test(sessionId)) return `${tenant}.${sessionId}`;
  throw new TurnpikeError(
    "invalid",
    "bad_session_id",
    `${JSON.stringify(sessionId.slice(0, 80))} is not a session id.`,
  );
}

/** Reads `tp.<kind>.<tenant>.<session>`. */
export function addressOf(subject: string): Address {
  const [, , tenant = "", sessionId = ""] = subject.split(".");
  return { tenant, sessionId };
}
