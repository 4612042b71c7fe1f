import type { CallerResult, CallerTools } from "@turnpike/contracts/caller_tool";
import type { Inbound } from "@turnpike/contracts/inbound";
import { parseArguments } from "@turnpike/contracts/parts";
import type { OpenCall, Turn } from "@turnpike/contracts/state";
import type { Policy, ToolPolicy } from "../policy.ts";
import type { Recorder } from "../recorder.ts";
import { addResult, callAwaiting, endCall } from "./results.ts";

/** The tools that a turn's messages have declared. If two have the same name, the later one wins. */
export function callerToolsOf(turn: Turn | undefined): ToolPolicy[] {
  const tools = new Map<string, ToolPolicy>();
  for (const { key, tools: declared } of turn?.callerTools ?? []) {
    for (const { name, description, parameters, readOnly, timeoutMs } of declared) {
      tools.set(name, { definition: { name, description, parameters }, readOnly, timeoutMs, caller: key });
    }
  }
  return [...tools.values()];
}

/** Returns the name of a declared tool that the agent already has, since a caller may not replace an agent's tool. */
export function nameTaken({ tools }: Policy, declared: CallerTools | undefined): string | undefined {
  return declared?.tools.find(({ name }) => tools.some(({ definition }) => definition.name === name))?.name;
}

/** Hands a tool call to the API caller that declared the tool, which runs it and submits the result. */
export function askCaller(recorder: Recorder, turn: Turn, open: OpenCall, deadlineMs: number): void {
  const call = open.call && { ...open.call, arguments: open.call.arguments.trim() || "{}" };
  if (call && parseArguments(call)) recorder.record("callerAsked", { epoch: turn.callsEpoch, call, deadlineMs });
  else endCall(recorder, open, "The arguments must be a JSON object.", true);
}

export function takeCallerResult(recorder: Recorder, { id, sender }: Inbound, outcome: CallerResult): void {
  const { state } = recorder;
  const open = callAwaiting(state, outcome);
  const tool = callerToolsOf(state.turn).find(({ definition }) => definition.name === open?.call?.name);
  if (!open?.atCaller || !outcome.result) {
    const why = "it was answered or timed out, its turn has ended, or its epoch or id is wrong";
    recorder.refuse(id, "call_ended", `No such call waits for a result: ${why}.`);
  } else if (tool?.caller !== sender?.id) {
    recorder.refuse(id, "not_entitled", "Only the key that declared a tool may submit its results.");
  } else {
    addResult(recorder, outcome.result);
    recorder.reply(id, `Recorded the result of ${open.call?.name}.`);
  }
}
