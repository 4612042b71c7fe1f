import type { CallerTools } from "@turnpike/contracts/caller_tool";
import type { Commit, Event, SessionInfo } from "@turnpike/contracts/event";
import type { Inbound } from "@turnpike/contracts/inbound";
import type { InboxItem } from "@turnpike/contracts/work";
import { BASE_FORMAT } from "@turnpike/nats";

/**
 * Returns the lowest format that may read a commit. Format 2 added ledger entries, shadow records, what a message can ask of its turn,
 * and gateway sessions whose state is folded from their events. Only the commits of such gateway sessions have an `id`.
 */
export function formatOf({
  ledger,
  shadow,
  id,
  events,
}: Pick<Commit, "ledger" | "shadow" | "id"> & { events?: readonly Event[] }): number {
  return ledger || shadow || id !== undefined || events?.some(needsFormat2) ? 2 : BASE_FORMAT;
}

/** Returns the lowest format that may read the inbox item of a message, which may create `session`. */
export function formatOfMessage({ action, labels: ofImport }: Inbound, session?: SessionInfo): number {
  if (session?.ownAgent || ofImport || (action?.$case === "assignment" && action.value.task?.labels)) return 2;
  if (action?.$case !== "say") return BASE_FORMAT;
  const { options, labels, results, history, tools, afterNodeId, joinOnly, attachments } = action.value;
  const hasCondition = afterNodeId || joinOnly;
  return options || labels || results || history || attachments || hasCondition || areBatchedOrStrict(tools)
    ? 2
    : BASE_FORMAT;
}

/** Returns the lowest format that may read the inbox item of any input. */
export function formatOfInput(input: InboxItem["input"]): number {
  if (input?.$case === "message") return formatOfMessage(input.value);
  return input?.$case === "attachmentsRead" || input?.$case === "callerAnswered" ? 2 : BASE_FORMAT;
}

function needsFormat2({ kind }: Event): boolean {
  switch (kind?.$case) {
    case "messageHeld":
    case "attachmentsRead":
    case "messageReleased":
    case "sessionLabelled":
    case "optionsSet":
    case "answerRejected":
    case "schemaRefused":
    case "checkRequested":
    case "answerChecked":
      return true;
    case "sessionCreated":
      return kind.value.ownAgent === true;
    case "stepStarted":
      return kind.value.checked === true;
    case "toolsDeclared":
      return areBatchedOrStrict(kind.value);
    case "messageAdmitted":
      return kind.value.waiting?.options !== undefined || areBatchedOrStrict(kind.value.waiting?.tools);
    default:
      return false;
  }
}

function areBatchedOrStrict(declared: CallerTools | undefined): boolean {
  return declared !== undefined && (declared.batched || declared.tools.some(({ strict }) => strict));
}
