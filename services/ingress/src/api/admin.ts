import type { AdminServiceDefinition } from "@turnpike/contracts/admin_service";
import { type Handlers, requireOperator } from "@turnpike/service";
import type { Ingress } from "../ingress.ts";
import { administer } from "./audit.ts";

export function adminHandlers({ context, projections }: Ingress): Handlers<typeof AdminServiceDefinition> {
  return {
    async *rebuildProjections(_request, { caller, signal }) {
      requireOperator(caller);
      const what = { action: "projections rebuild", target: "" };
      yield* await administer(context, caller, what, async () => projections.rebuild(signal));
    },
  };
}
