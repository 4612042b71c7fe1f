import { type Hooks, isDenial, type Origin } from "@turnpike/hooks";
import { byteLength, type ModelCall, type ModelResult, measureMessage } from "@turnpike/session";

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
