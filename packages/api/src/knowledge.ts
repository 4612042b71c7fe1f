import { TurnpikeError } from "@turnpike/contracts/error";
import type { KnowledgeServiceDefinition } from "@turnpike/contracts/knowledge_service";
import { CallOrigin } from "@turnpike/contracts/ledger";
import { type Handlers, invalid } from "@turnpike/service-kit";
import { allowedNames, type Caller, requireRole } from "@turnpike/tenancy";
import { administer } from "./audit.ts";
import type { ApiContext } from "./context.ts";

const MAX_PASSAGES = 50;

export function knowledgeHandlers({ context, knowledge }: ApiContext): Handlers<KnowledgeServiceDefinition> {
  /** A base that only forbidden agents use is forbidden too, or a search would tell what those agents know. */
  function mayRead(caller: Caller, base: string): boolean {
    const allowed = allowedNames(context.config(), caller, "agents");
    if (!allowed) return true;
    const own = context.agents.list(caller.tenant).filter((agent) => agent.own);
    const all = [...Object.entries(context.config().agents), ...own.map(({ id, settings }) => [id, settings] as const)];
    const users = all.filter(([, agent]) => agent.knowledge.includes(base));
    return users.length === 0 || users.some(([id]) => allowed.includes(id));
  }

  function requireBase(caller: Caller, base: string): void {
    if (mayRead(caller, base)) return;
    const message = `The knowledge base "${base}" belongs to agents that you may not use.`;
    throw new TurnpikeError("forbidden", "agent_not_allowed", message);
  }

  return {
    // The audit trail is never erased, so it names the base and not the document.
    async upload(request, { caller, signal }) {
      requireRole(caller, "admin");
      requireBase(caller, request.base);
      await context.limits.countRequest(caller.tenant, caller.key);
      const opened = await knowledge();
      const what = { action: "knowledge upload", target: request.base.slice(0, 64) };
      return administer(context, caller, what, () => opened.upload(request, { tenant: caller.tenant, signal }));
    },

    async delete({ base, name }, { caller }) {
      requireRole(caller, "admin");
      requireBase(caller, base);
      const opened = await knowledge();
      const what = { action: "knowledge delete", target: base.slice(0, 64) };
      await administer(context, caller, what, () => opened.delete(base, name, caller.tenant));
      return {};
    },

    async list(request, { caller, signal }) {
      requireBase(caller, request.base);
      return (await knowledge()).list(request, { tenant: caller.tenant, signal });
    },

    async search({ bases, query, limit, by: given }, { caller, signal }) {
      requireRole(caller, "user");
      const by = given.toLowerCase() || "both";
      if (by !== "words" && by !== "meaning" && by !== "both") throw invalid('"by" is words, meaning or both.');
      if (bases.length === 0) throw invalid("Name at least one knowledge base.");
      for (const base of bases) requireBase(caller, base);
      if (limit > MAX_PASSAGES) throw invalid(`A search gives at most ${MAX_PASSAGES} passages.`);
      for (const base of by === "meaning" ? bases : []) {
        const settings = context.config().knowledge[base];
        if (settings && !settings.embeddings) throw invalid(`"${base}" has no embeddings to search by meaning.`);
      }
      await context.limits.countRequest(caller.tenant, caller.key);
      const address = { tenant: caller.tenant, sessionId: "" };
      const origin = CallOrigin.create({ purpose: "embedding", key: caller.key });
      return (await knowledge()).search({ address, origin, bases, query, limit: limit || 5, by, signal });
    },
  };
}
