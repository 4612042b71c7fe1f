import { lazy } from "@turnpike/concurrency";
import type { GetStepRequestRequest, StepRequestPiece } from "@turnpike/contracts/step_request";
import { forgetErasedFiles } from "@turnpike/inference";
import type { ApiCall } from "@turnpike/service-kit";
import { requireRole } from "@turnpike/tenancy";
import { existingTenant } from "./administered-tenant.ts";
import { administer } from "./audit.ts";
import type { ApiContext } from "./context.ts";
import { seesConfig } from "./plans.ts";

/** In UTF-16 code units. At three bytes for each, a piece stays far below the 4 MB that gRPC clients accept. */
const PIECE_LENGTH = 256 * 1024;

export function stepRequestHandler(api: ApiContext) {
  const { context } = api;
  const reader = lazy(() => {
    // Rebuilding a request converts its files, in a process that may never have called a model.
    forgetErasedFiles(context.bus);
    return import("@turnpike/step-requests/rebuild");
  });

  return async function* (
    request: GetStepRequestRequest,
    { caller, signal }: ApiCall,
  ): AsyncGenerator<StepRequestPiece> {
    requireRole(caller, "admin");
    const tenant = await existingTenant(api, caller, request.tenant);
    const address = { tenant, sessionId: request.sessionId };
    const { rebuildRequest } = await reader();
    // A request shows more than its session does: recalled memories, and to the operator the config's secrets.
    const entry = { tenant, action: "session request", target: request.sessionId };
    const { head, body } = await administer(context, caller, entry, () =>
      rebuildRequest(context, address, request, { isOperator: seesConfig(caller), signal }),
    );
    yield { head, body: "" };
    for (let start = 0, end = 0; start < body.length; start = end) {
      end = start + PIECE_LENGTH;
      // A piece must not end between the two halves of a character.
      if ((body.codePointAt(end - 1) ?? 0) > 0xffff) end++;
      yield { head: undefined, body: body.slice(start, end) };
    }
  };
}
