import type { DecisionRequest, DigestPart, TurnDigest } from "@turnpike/contracts/decision";
import { fitHistory } from "@turnpike/routing";
import { DeciderFailure } from "./failure.ts";

/** The conversation in the form that is sent to every external decider. */
export function stateOf({ latestUser, earlierTurns, lastStageTurns, historyPartial }: DecisionRequest) {
  return {
    latest_user: latestUser.length > 0 ? latestUser.map(partOf) : [{ kind: "text", text: "" }],
    prior_context: earlierTurns.map(turnOf),
    assessment_stage: lastStageTurns.map(turnOf),
    history_partial: historyPartial,
  };
}

function turnOf({ user, status, steps }: TurnDigest) {
  return {
    user: user.map(partOf),
    status: status || "unknown",
    steps: steps.filter(({ parts }) => parts.length > 0).map(({ parts }) => parts.map(partOf)),
  };
}

function partOf({ kind }: DigestPart) {
  if (kind?.$case === "text") return { kind: "text", text: kind.value };
  if (kind?.$case === "tool") return { kind: "tool_activity", tool: kind.value.name, status: kind.value.status };
  return { kind: "unavailable", source_kind: kind?.value ?? "unknown" };
}

/** Cuts the history until the body is at most `maxBytes`. The current input and the questions are never cut. */
export function fitTo(
  maxBytes: number,
  request: DecisionRequest,
  bodyOf: (request: DecisionRequest) => unknown,
): DecisionRequest {
  // Keep one empty turn, so that the questions about the last stage are included in the measured size.
  const stub = request.lastStageTurns.slice(0, 1).map(({ status }) => ({ user: [], steps: [], status }));
  const maxSize = maxBytes - bytesOf(bodyOf({ ...request, earlierTurns: [], lastStageTurns: stub }));
  if (maxSize < 0)
    throw new DeciderFailure("input_too_large", `the message and the questions exceed ${maxBytes} bytes`);
  return fitHistory(request, maxSize, (turn) => bytesOf(turnOf(turn)) + ",".length);
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
