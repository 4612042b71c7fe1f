import { allowanceOf, type Config, OPEN_AGENT_FIELDS, refuseClosedFields, unknownName } from "@turnpike/config";
import { AgentVersion } from "@turnpike/contracts/agent";
import type { AgentInfo, AgentPublication } from "@turnpike/contracts/agent_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import { fullName, shortName } from "@turnpike/contracts/owned-name";
import {
  type Change,
  type ChangePlanRequest,
  type DiffRequest,
  Draft,
  type RollbackRequest,
  type SaveDraftRequest,
} from "@turnpike/contracts/plan_service";
import { Editor, ownName, type Rules, type Seen } from "@turnpike/versions";
import type { Agents } from "./agents.ts";
import { changesOf } from "./changes.ts";
import { digestOf } from "./digest.ts";
import { plansIn, problemsOf, type Surroundings } from "./problems.ts";
import { withoutContent } from "./store.ts";

/** Whom an editor works for. */
export interface Author {
  readonly tenant: string;
  readonly key: string;
  /** Whether it may see the settings and versions of the config file's agents. */
  readonly seesConfig: boolean;
  /** Throws unless it may put an agent on this plan or "provider/model". */
  requirePlan(plan: string): void;
}

/** Shows a tenant's agents and changes its own, for one request. The agents and plans should have caught up. */
export class AgentEditor {
  readonly #agents: Agents;
  readonly #config: Config;
  readonly #around: Surroundings;
  readonly #author: Author;
  readonly #editor;

  constructor(agents: Agents, config: Config, around: Surroundings, author: Author) {
    this.#agents = agents;
    this.#config = config;
    this.#around = around;
    this.#author = author;
    this.#editor = new Editor(agents.store, this.#rules());
  }

  async list(): Promise<AgentInfo[]> {
    return Promise.all(
      this.#ids().map(async (id) => {
        const { active, draft, ...info } = await this.get(id);
        const changes = draft?.changes.map(({ path }) => ({ path, before: "", after: "" })) ?? [];
        return {
          ...info,
          active: active && withoutContent(active),
          draft: draft && { ...draft, settings: undefined, changes },
        };
      }),
    );
  }

  async get(id: string): Promise<AgentInfo> {
    const name = this.#readName(id);
    if (name.includes(":")) return this.#ownInfo(await this.#editor.open(name));
    const { seesConfig } = this.#author;
    const agent = this.#config.agents[id];
    const newest = this.#agents.store.history(id).active;
    const active = seesConfig ? newest : AgentVersion.create({ number: newest?.number, source: "file" });
    return {
      ...{ name, revision: "", active: agent && active, draft: undefined, own: false, problems: [] },
      description: agent?.description ?? "",
      plan: (seesConfig && agent?.plan) || "",
    };
  }

  async versions(id: string): Promise<AgentVersion[]> {
    return (await this.#editor.open(this.#historyName(id))).history.versions.map(withoutContent);
  }

  async version(id: string, number: number): Promise<AgentVersion> {
    const { name, history } = await this.#editor.open(this.#historyName(id));
    const version = number ? await this.#editor.version(name, number) : history.active;
    if (version) return version;
    throw new TurnpikeError("not_found", "unknown_version", `Agent "${shortName(name)}" has no active version.`);
  }

  async diff(request: DiffRequest): Promise<Change[]> {
    const name = this.#historyName(request.name);
    if (!name.includes(":") && !request.toVersion) {
      const message = `Agent "${name}" is in the config file, whose edits apply at once. Name two versions to compare.`;
      throw new TurnpikeError("not_found", "no_draft", message);
    }
    return this.#editor.diff({ ...request, name });
  }

  async saveDraft(request: SaveDraftRequest): Promise<AgentInfo> {
    return this.#ownInfo(await this.#editor.saveDraft(this.#toChange(request), this.#author.key));
  }

  async discardDraft(request: ChangePlanRequest): Promise<AgentInfo> {
    return this.#ownInfo(await this.#editor.discardDraft(this.#toChange(request)));
  }

  async publish(request: ChangePlanRequest): Promise<AgentPublication> {
    const { name, revision, draft } = await this.#editor.open(this.#toChange(request).name, request.revision);
    this.#requirePlans(draft?.settings);
    return this.#editor.publish({ name, revision }, this.#author.key);
  }

  async rollback(request: RollbackRequest): Promise<AgentPublication> {
    return this.#editor.rollback(this.#toChange(request), this.#author.key);
  }

  async retire(request: ChangePlanRequest): Promise<AgentInfo> {
    return this.#ownInfo(await this.#editor.retire(this.#toChange(request)));
  }

  #ids(): string[] {
    const own = this.#agents.store.names(this.#author.tenant).map(shortName);
    return [...new Set([...Object.keys(this.#config.agents), ...own])].sort();
  }

  /** The full name of the tenant's own agent, or else the id of an agent that the config file has or once had. */
  #readName(id: string): string {
    const { tenant, seesConfig } = this.#author;
    const { store } = this.#agents;
    const own = ownName("agent", tenant, id);
    if (own === id || this.#agents.isOwn(tenant, id) || store.history(own).saved) return own;
    return this.#config.agents[id] || (seesConfig && store.history(id).active) ? id : own;
  }

  #historyName(id: string): string {
    const name = this.#readName(id);
    if (name.includes(":") || this.#author.seesConfig) return name;
    const message = `Agent "${id}" is the operator's. Its settings and versions need a key of the tenant "default".`;
    throw new TurnpikeError("forbidden", "not_operator", message);
  }

  #toChange<Request extends { name: string }>(request: Request): Request {
    const { tenant, seesConfig } = this.#author;
    const id = request.name;
    if (this.#readName(id).includes(":") || !this.#config.agents[id])
      return { ...request, name: ownName("agent", tenant, id) };
    const message = seesConfig
      ? `Agent "${id}" is in the config file, and changes when that file does. "turnpike agent show ${id} --version N" prints an earlier version.`
      : `Agent "${id}" is the operator's. Choose another name for your own.`;
    throw new TurnpikeError("conflict", seesConfig ? "agent_in_config" : "name_taken", message);
  }

  #requirePlans(settings: unknown): void {
    for (const plan of plansIn(settings)) this.#author.requirePlan(plan);
  }

  #problemsOf(content: Pick<AgentVersion, "settings" | "ownPlans">): string[] {
    return problemsOf(this.#config, this.#author.tenant, content, this.#around);
  }

  #ownInfo({ name, revision, history: { active }, draft }: Seen<AgentVersion>): AgentInfo {
    const settings = active?.settings ?? draft?.settings;
    return {
      name: shortName(name),
      revision,
      active,
      draft: draft && Draft.fromPartial(draft),
      own: true,
      description: typeof settings?.description === "string" ? settings.description : "",
      plan: plansIn({ plan: settings?.plan, model: settings?.model })[0] ?? "",
      problems: active ? this.#problemsOf(active) : [],
    };
  }

  #rules(): Rules<AgentVersion> {
    const { tenant } = this.#author;
    const { plans } = this.#around;
    return {
      maxOwned: allowanceOf(this.#config, tenant).maxAgents,
      draftOf: (_, { saved, active }) => {
        if (!saved) return undefined;
        const { settings, ownPlans, baseVersion } = saved;
        const problems = this.#problemsOf(saved);
        const content = { settings, ownPlans, source: "api", digest: digestOf([settings, ownPlans]) };
        const version = problems.length === 0 ? AgentVersion.create(content) : undefined;
        const changes = version ? changesOf(active, version) : [];
        return { source: "api", settings, problems, changes, stale: baseVersion < (active?.number ?? 0), version };
      },
      changesOf,
      restored: (version) => {
        this.#requirePlans(version.settings);
        return { version, problems: this.#problemsOf(version) };
      },
      // An external worker's sessions and approvals go by its name, as an agent's do.
      isTaken: (id) => id in this.#config.agents || this.#config.workers[id]?.acp !== undefined,
      checkDraft: (settings) => {
        refuseClosedFields("agent", settings, OPEN_AGENT_FIELDS);
        this.#requirePlans(settings);
        // A plan that nobody has yet counts as the tenant's, which may be about to publish it.
        const isOwn = (plan: string) => plans.history(fullName(tenant, plan)).active || !plans.isOperators(plan);
        return { ownPlans: plansIn(settings).filter((plan) => !plan.includes("/") && isOwn(plan)) };
      },
      describeUnknown: (name) => unknownName("agent", shortName(name), this.#ids()),
    };
  }
}
