import { unknownName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { fullName, ownerOf, shortName } from "@turnpike/contracts/owned-name";
import type { PlanInfo, PlanServiceDefinition, Publication } from "@turnpike/contracts/plan_service";
import { PlanEditor } from "@turnpike/plans";
import { type ApiCall, type Handlers, invalid } from "@turnpike/service-kit";
import { type Caller, mayUse, requireRole, requireUse } from "@turnpike/tenancy";
import { administer } from "./audit.ts";
import type { ApiContext } from "./context.ts";

export function planHandlers({
  context,
  plans,
}: Pick<ApiContext, "context" | "plans">): Handlers<PlanServiceDefinition> {
  const { store } = plans;
  const shared = new PlanEditor(context, store);
  const editorOf = (caller: Caller) => (seesConfig(caller) ? shared : new PlanEditor(context, store, caller.tenant));

  /** Whether a name stands for one of the operator's plans, of which this caller sees only the active version. */
  async function isOthers(caller: Caller, name: string): Promise<boolean> {
    if (seesConfig(caller)) return false;
    await store.catchUp();
    const { active, saved } = store.history(fullName(caller.tenant, name));
    return !active && !saved && store.isOperators(name);
  }

  async function requireOwn(caller: Caller, name: string): Promise<PlanEditor> {
    if (!(await isOthers(caller, name))) return editorOf(caller);
    const message =
      `Plan "${name}" is the operator's, so its drafts and history need a key of the tenant "default". ` +
      "A plan of your own needs another name.";
    throw new TurnpikeError("forbidden", "not_operator", message);
  }

  const changing =
    <Request extends { name: string }, Response>(
      action: string,
      change: (editor: PlanEditor, request: Request, caller: Caller) => Promise<Response>,
    ) =>
    async (request: Request, { caller }: ApiCall) => {
      requireRole(caller, "admin");
      const editor = await requireOwn(caller, request.name);
      if (editor !== shared) {
        requireUse(context.config(), caller, "plans", request.name);
        await context.limits.countRequest(caller.tenant, caller.key);
      }
      const what = { action, target: request.name.slice(0, 200) };
      return administer(context, caller, what, () => change(editor, request, caller));
    };

  async function withWarnings(publishing: Promise<Publication>): Promise<Publication> {
    const publication = await publishing;
    const { budgetWarnings } = await import("@turnpike/plans/shadow-budget");
    const warnings = budgetWarnings(context.config(), publication.version?.plan);
    return warnings.length > 0 ? { ...publication, warnings: warnings.join("\n") } : publication;
  }

  /** The operator is not held up by what tenants have built on a shared plan. */
  async function requireUnused({ tenant }: Caller, name: string): Promise<void> {
    await context.agents.catchUp();
    const plan = tenant === "default" ? name : fullName(tenant, shortName(name));
    const user = context.agents
      .list(tenant)
      .find(({ own, settings }) => own && [settings.plan, ...settings.models].includes(plan));
    if (user) throw new TurnpikeError("conflict", "plan_in_use", `Agent "${user.id}" uses this plan. Change it first.`);
  }

  const published = async () => (await shared.list()).flatMap(publicPart);
  return {
    async list(_, { caller }) {
      const [own, others] = await Promise.all([editorOf(caller).list(), seesConfig(caller) ? [] : published()]);
      const all = [...own, ...others.filter(({ name }) => !own.some((plan) => plan.name === name))];
      return { plans: all.filter(({ name }) => mayUse(context.config(), caller, "plans", name)) };
    },
    async get({ name }, { caller }) {
      if (seesConfig(caller) || (!(await isOthers(caller, name)) && isOwnName(caller, name)))
        return editorOf(caller).get(name);
      const found = (await published()).find((plan) => plan.name === name);
      if (found) return found;
      throw new TurnpikeError("not_found", "unknown_plan", unknownName("plan", name, plans.names(caller.tenant)));
    },
    listVersions: async ({ name }, { caller }) => ({ versions: await (await requireOwn(caller, name)).versions(name) }),
    diff: async (request, { caller }) => ({ changes: await (await requireOwn(caller, request.name)).diff(request) }),
    saveDraft: changing("plan save draft", async (editor, request, { key }) => {
      if (!request.settings) throw invalid('The field "settings" is missing. An empty draft is written as {}.');
      return editor.saveDraft(request, key);
    }),
    discardDraft: changing("plan discard draft", (editor, request) => editor.discardDraft(request)),
    publish: changing("plan publish", (editor, request, { key }) => withWarnings(editor.publish(request, key))),
    rollback: changing("plan rollback", (editor, request, { key }) => withWarnings(editor.rollback(request, key))),
    retire: changing("plan retire", async (editor, request, caller) => {
      await requireUnused(caller, request.name);
      return editor.retire(request);
    }),
  };

  function isOwnName({ tenant }: Caller, name: string): boolean {
    return ownerOf(name) === tenant || store.history(fullName(tenant, name)).sequence > 0;
  }
}

/** Only the operator's tenant may see the config's bindings and agents, and the drafts and history of shared plans. */
export function seesConfig({ tenant }: Caller): boolean {
  return tenant === "default";
}

function publicPart({ name, active }: PlanInfo): PlanInfo[] {
  return active ? [{ name, revision: "", active: { ...active, author: "", move: undefined }, draft: undefined }] : [];
}
