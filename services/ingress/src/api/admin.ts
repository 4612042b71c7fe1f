import type { AdminServiceDefinition } from "@turnpike/contracts/admin_service";
import { type Handlers, requireOperator } from "@turnpike/service";
import type { Ingress } from "../ingress.ts";

export function adminHandlers({ projections }: Ingress): Handlers<typeof AdminServiceDefinition> {
  return {
    async *rebuildProjections(_request, { caller, signal }) {
      requireOperator(caller);
      yield* projections.rebuild(signal);
    },
  };
}
