import { textResult } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import type { ToolOutcome } from "@turnpike/contracts/work";
import { type Hooks, isDenial, type Origin } from "@turnpike/hooks";
import {
  byteLength,
  callAwaiting,
  type Input,
  type ModelCall,
  type ModelResult,
  measureMessage,
} from "@turnpike/session";

/** Makes a model call between its hooks. One whose answer they deny has still cost its attempts. */
export async function withModelHooks(
  hooks: Hooks,
  origin: Origin,
  { candidates, request }: ModelCall,
  signal: AbortSignal,
  call: (call: ModelCall) => Promise<ModelResult>,
): Promise<ModelResult> {
  const messages = await hooks.beforeModel(origin, request.messages, signal);
  if (isDenial(messages)) return { ok: false, attempts: [], failure: messages };
  const bytes = (all: typeof messages) => all.reduce((sum, message) => sum + measureMessage(message, byteLength), 0);
  // Bytes are an upper bound on tokens, so a request that a hook has grown past the window is not sent.
  const added = messages === request.messages ? 0 : Math.max(0, bytes(messages) - bytes(request.messages));
  const result = await call({
    candidates,
    request: { ...request, messages, inputTokens: request.inputTokens + added },
  });
  if (!result.ok) return result;
  const message = await hooks.afterModel(origin, result.message, signal);
  return isDenial(message) ? { ok: false, attempts: result.attempts, failure: message } : { ...result, message };
}

/** A tool's result passes its hooks on the way in, so what they remove never reaches the log or a watcher. */
export async function withToolHooks(hooks: Hooks, origin: Origin, state: SessionState, input: Input): Promise<Input> {
  const outcome = outcomeIn(input);
  const call = outcome && callAwaiting(state, outcome)?.call;
  if (!call || !outcome.result) return input;
  const checked = await hooks.afterTool(origin, call, outcome.result);
  if (!isDenial(checked)) return withOutcome(input, { ...outcome, result: checked });
  const result = textResult(call.id, `The tool ran, but its result is withheld. ${checked.message}`, false);
  const last = withOutcome(input, { ...outcome, result });
  return checked.code === "hook_aborted" ? { type: "Abort", last, failure: checked } : last;
}

function outcomeIn(input: Input): ToolOutcome | undefined {
  if (input.type === "RecordToolOutcome") return input.outcome;
  return input.type === "Admit" && input.message.action?.$case === "result" ? input.message.action.value : undefined;
}

function withOutcome(input: Input, outcome: ToolOutcome): Input {
  if (input.type !== "Admit") return { type: "RecordToolOutcome", outcome };
  return { ...input, message: { ...input.message, action: { $case: "result", value: outcome } } };
}
