import { isDeepStrictEqual } from "node:util";
import type { Failure } from "@turnpike/contracts/attempt";
import type { Hooks } from "@turnpike/hooks";
import { applyBeforeModel, type ModelCall } from "@turnpike/inference";
import type { ModelRequest } from "@turnpike/providers";

/**
 * The request that a shadow may be sent, or the hooks' denial. `rewritten` is what they made of the live request.
 *
 * The hooks are shown the caller's own text, as they were for the live call, so one that adds text does not add it twice.
 * If they treat the two calls differently, both sets of changes must hold, and so they are run on the rewritten request.
 */
export async function passForShadow(
  hooks: Hooks,
  shadow: ModelCall,
  rewritten: ModelRequest | undefined,
): Promise<ModelRequest | Failure> {
  const pass = async (request: ModelRequest) => {
    const passed = await applyBeforeModel(hooks, { ...shadow, request });
    return "code" in passed ? passed : passed.request;
  };
  if (!hooks.has("beforeModel", shadow.origin)) return rewritten ?? shadow.request;
  const passed = await pass(shadow.request);
  if ("code" in passed || !rewritten || isDeepStrictEqual(passed.messages, rewritten.messages)) return passed;
  return pass(rewritten);
}
