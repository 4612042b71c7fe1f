import type { Failure } from "@turnpike/contracts/attempt";
import type { ToolCall } from "@turnpike/contracts/message";
import type { SessionState } from "@turnpike/contracts/state";
import type { Recorder } from "../recorder.ts";
import { failTurn } from "./finalize.ts";
import { endCall } from "./results.ts";

/** The tool call that is waiting for its hooks, with a unique id for that hook request. */
export function awaitedHooks({ turn }: SessionState): { id: string; call: ToolCall } | undefined {
  const call = turn?.calls.find(({ hooks }) => hooks === "asked")?.call;
  return call && { id: `hooks-${turn?.callsEpoch}-${call.id}`, call };
}

/** Records the hooks' answer. It counts only while the call still waits for it, before any approval is requested. */
export function recordHooks(recorder: Recorder, id: string, outcome: ToolCall | Failure): void {
  const awaited = awaitedHooks(recorder.state);
  if (awaited?.id !== id) return;
  const { call } = awaited;
  if ("code" in outcome) {
    endCall(recorder, { call }, outcome.message, false);
    if (outcome.code === "hook_aborted") failTurn(recorder, outcome);
  } else {
    const changed = outcome.arguments === call.arguments ? undefined : outcome.arguments;
    recorder.record("hooksPassed", { callId: call.id, arguments: changed });
  }
}
