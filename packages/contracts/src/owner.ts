import type { Event, SessionInfo } from "../gen/turnpike/v1/event.ts";

/**
 * The owner that an event gives a session which has none recorded, as those of earlier releases have not: the sender of
 * its first message. Empty if the session has no owner, and undefined if a later event decides.
 */
export function ownerFrom(
  kind: Event["kind"],
  { conversation }: Pick<SessionInfo, "conversation">,
): string | undefined {
  if (kind?.$case !== "nodeAdded" && kind?.$case !== "stageDecided") return undefined;
  const isOfKey = conversation?.channel === "api" || conversation?.channel === "task";
  // The gateway used to put all unnamed conversations that began alike in one session, whoever's they were.
  const mayBeMixed = conversation?.accountId === "unnamed";
  return (kind.$case === "nodeAdded" && isOfKey && !mayBeMixed && kind.value.sender?.id) || "";
}
