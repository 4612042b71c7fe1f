import { Role, type ToolResult } from "@turnpike/contracts/message";
import { textResult } from "@turnpike/contracts/parts";
import type { OpenCall, Turn } from "@turnpike/contracts/state";
import type { ToolOutcome } from "@turnpike/contracts/work";
import type { Recorder } from "../recorder.ts";

const UNKNOWN = "Its outcome is unknown: it may or may not have taken effect.";

/**
 * Phase 3: sends out the step's calls in their order, read-only neighbours together. A call that has started is
 * left to finish, and the rest are skipped when there is a reason to.
 */
export function executeTools(recorder: Recorder, turn: Turn, skipBecause: string | undefined): void {
  const { policy, circumstances } = recorder;
  const toolOf = ({ call }: OpenCall) => policy.tools.find(({ definition }) => definition.name === call?.name);
  const running = turn.calls.filter(isRunning);
  const waiting = turn.calls.filter((open) => !isRunning(open));
  const late = running.find(({ deadlineMs }) => deadlineMs <= circumstances.nowMs);
  const [next] = waiting;
  const tool = next && toolOf(next);

  if (late) endCall(recorder, late, `The tool did not answer in time. ${UNKNOWN}`, true);
  else if (!next) return;
  else if (skipBecause) endCall(recorder, next, `Skipped: ${skipBecause}.`, false);
  else if (!tool) {
    const known = policy.tools.map(({ definition }) => definition.name).join(", ") || "none";
    endCall(recorder, next, `There is no tool named ${JSON.stringify(next.call?.name)}. Your tools: ${known}.`, true);
  } else if (running.every((open) => tool.readOnly && toolOf(open)?.readOnly)) {
    const deadlineMs = circumstances.nowMs + tool.timeoutMs;
    recorder.record("toolsRequested", { callIds: [next.call?.id ?? ""], deadlineMs });
  }
}

export function isRunning({ deadlineMs }: OpenCall): boolean {
  return deadlineMs > 0;
}

/** The first outcome of a call wins. Redelivery makes a second one normal. */
export function recordToolOutcome(recorder: Recorder, { epoch, result }: ToolOutcome): void {
  const { turn } = recorder.state;
  if (!result || turn?.callsEpoch !== epoch) return;
  if (turn.calls.some((open) => isRunning(open) && open.call?.id === result.callId)) addResult(recorder, result);
}

/** Gives each open call a result, so that the history stays valid when a turn ends early. */
export function abandonCalls(recorder: Recorder): void {
  for (const open of recorder.state.turn?.calls ?? []) {
    const text = isRunning(open) ? `Cancelled while it was running. ${UNKNOWN}` : "Skipped: the turn ended first.";
    endCall(recorder, open, text, false);
  }
}

export function addResult(recorder: Recorder, result: ToolResult): void {
  const turn = recorder.state.context.at(-1)?.turn;
  recorder.addNode(Role.TOOL, [{ kind: { $case: "toolResult", value: result } }], { turn });
}

function endCall(recorder: Recorder, { call }: OpenCall, text: string, isError: boolean): void {
  addResult(recorder, textResult(call?.id ?? "", text, isError));
}
