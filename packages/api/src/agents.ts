import { allowanceOf, allowedTools } from "@turnpike/config";
import { AgentInfo, type AgentServiceDefinition } from "@turnpike/contracts/agent_service";
import { fullName, shortName } from "@turnpike/contracts/owned-name";
import { type ApiCall, type Handlers, invalid } from "@turnpike/service-kit";
import { type Caller, mayUse, requireRole, requireUse } from "@turnpike/tenancy";
import { administer } from "./audit.ts";
import type { ApiContext } from "./context.ts";
import { seesConfig } from "./plans.ts";

export function agentHandlers({ context, plans }: ApiContext): Handlers<AgentServiceDefinition> {
  const { agents, config } = context;

  async function editorFor(caller: Caller) {
    const [{ AgentEditor }, { unknownTools }] = await Promise.all([
      import("@turnpike/agents/editor"),
      import("@turnpike/tools"),
      agents.catchUp(),
      plans.store.catchUp(),
    ]);
    const { tenant, key, limits } = caller;
    const requirePlan = (plan: string) => {
      // The allowance says which models a tenant may name, so only the caller's own list can refuse one.
      const isModel = plan.includes("/");
      if (!isModel || limits.plans?.includes(plan) === false) requireUse(config(), caller, "plans", plan);
    };
    const author = { tenant, key, seesConfig: seesConfig(caller), requirePlan };
    return new AgentEditor(agents, config(), { plans: plans.store, unknownTools }, author);
  }

  type Work<Request, Response> = (editor: Awaited<ReturnType<typeof editorFor>>, request: Request) => Promise<Response>;

  /** With an action, the call counts against the rate limits and is recorded in the audit trail. */
  function forAdmins<Request extends { name: string }, Response>(work: Work<Request, Response>, action?: string) {
    return async (request: Request, { caller }: ApiCall) => {
      requireRole(caller, "admin");
      requireUse(config(), caller, "agents", shortName(request.name));
      if (action) await context.limits.countRequest(caller.tenant, caller.key);
      const run = async () => work(await editorFor(caller), request);
      return action ? administer(context, caller, { action, target: request.name.slice(0, 200) }, run) : run();
    };
  }

  return {
    async list(_, { caller }) {
      const { tenant, role } = caller;
      const usable = (all: AgentInfo[]) => all.filter(({ name }) => mayUse(config(), caller, "agents", name));
      if (role === "admin") {
        const allowance = allowanceOf(config(), tenant);
        const all = await (await editorFor(caller)).list();
        return { agents: usable(all), allowance: { ...allowance, tools: allowedTools(allowance) } };
      }
      await agents.catchUp();
      const published = agents.list(tenant).map(({ id, own, settings: { description } }) => {
        const { number, source } = agents.store.history(own ? fullName(tenant, id) : id).active ?? {};
        return AgentInfo.create({ name: id, own, description, active: { number, source } });
      });
      return { agents: usable(published), allowance: undefined };
    },
    get: forAdmins((editor, { name }) => editor.get(name)),
    listVersions: forAdmins(async (editor, { name }) => ({ versions: await editor.versions(name) })),
    getVersion: forAdmins((editor, { name, version }) => editor.version(name, version)),
    diff: forAdmins(async (editor, request) => ({ changes: await editor.diff(request) })),
    saveDraft: forAdmins((editor, request) => {
      if (!request.settings) throw invalid('The field "settings" is missing. An empty draft is written as {}.');
      return editor.saveDraft(request);
    }, "agent save draft"),
    discardDraft: forAdmins((editor, request) => editor.discardDraft(request), "agent discard draft"),
    publish: forAdmins((editor, request) => editor.publish(request), "agent publish"),
    rollback: forAdmins((editor, request) => editor.rollback(request), "agent rollback"),
    retire: forAdmins((editor, request) => editor.retire(request), "agent retire"),
  };
}
