import type { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { sessionInfo } from "@turnpike/event-store";
import { converse, existingSession, outcomeOf, requireAgentOf, requireOwnSession } from "@turnpike/hosted-sessions";
import type { Handlers } from "@turnpike/service-kit";
import { type Caller, confinedTo, requireRole } from "@turnpike/tenancy";
import type { ApiContext } from "./context.ts";
import { requireKnown } from "./names.ts";
import { parseNumberedId } from "./numbered-id.ts";
import { reachOf } from "./reach.ts";

export function approvalHandlers(api: ApiContext): Handlers<typeof ApprovalServiceDefinition> {
  const { context, projections } = api;

  /** The agents and external workers that name the caller under `approval.by`. It answers for them in anybody's session. */
  function approverOf({ tenant, key }: Caller): string[] {
    const { workers } = context.config();
    const agents = context.agents.list(tenant).map(({ id, settings }) => [id, settings] as const);
    const external = Object.entries(workers).map(([name, { acp }]) => [name, acp] as const);
    return [...agents, ...external]
      .filter(([, agent]) => agent?.approval.by.includes(`key:${key}`))
      .map(([name]) => name);
  }

  async function isApprover(caller: Caller, sessionId: string): Promise<boolean> {
    const agents = approverOf(caller);
    if (agents.length === 0) return false;
    return agents.includes((await sessionInfo(context.bus, { tenant: caller.tenant, sessionId }))?.agent ?? "");
  }

  return {
    async list(request, { caller }) {
      await requireKnown(api, caller, request);
      return projections.approvals(
        { ...reachOf(caller), approverOf: confinedTo(caller) ? approverOf(caller) : [] },
        request,
      );
    },

    async answer({ id, approved, comment, idempotencyKey }, call) {
      requireRole(call.caller, "user");
      const { sessionId, number } = parseNumberedId(id, "An approval's");
      const isNamed = await isApprover(call.caller, sessionId);
      if (!isNamed) await requireOwnSession(context.bus, call.caller, sessionId);
      const to = await existingSession(context, call.caller.tenant, sessionId);
      if (approved && !isNamed) await requireAgentOf(context, call.caller, to.address);
      const value = { number, approved, comment };
      return outcomeOf(converse(context, call, to, { $case: "approval", value }, idempotencyKey));
    },
  };
}
