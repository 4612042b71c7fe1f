import type { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { type Handlers, requireRole } from "@turnpike/service";
import { invalid } from "../errors.ts";
import { existingSession } from "../hosted/destination.ts";
import { outcomeOf } from "../hosted/outcome.ts";
import { converse } from "../hosted/send.ts";
import type { Ingress } from "../ingress.ts";

export function approvalHandlers({ context, projections }: Ingress): Handlers<typeof ApprovalServiceDefinition> {
  return {
    list: (request, { caller }) => projections.approvals(caller.tenant, request),

    async answer({ id, approved, comment, idempotencyKey }, call) {
      requireRole(call.caller, "user");
      const [, sessionId, number] = /^(.+)\.(\d{1,9})$/.exec(id.trim()) ?? [];
      if (!sessionId) throw invalid("An approval's id is its session's id, a dot and its number.");
      const to = await existingSession(context, call.caller.tenant, sessionId);
      const value = { number: Number(number), approved, comment };
      return outcomeOf(converse(context, call, to, { $case: "approval", value }, idempotencyKey));
    },
  };
}
