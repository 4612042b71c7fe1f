import { planRefusal, type ResolvedAgent } from "@turnpike/agents";
import { agentDefaults } from "@turnpike/config";
import type { AgentRef } from "@turnpike/contracts/agent";
import type { Catalog } from "@turnpike/contracts/catalog";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { SessionInfo } from "@turnpike/contracts/event";
import type { SessionState } from "@turnpike/contracts/state";
import type { ServiceContext } from "@turnpike/service-kit";
import type { AgentPolicy, BuildPolicy } from "./build-policy.ts";
import { Catalogs } from "./catalogs.ts";
import { ConfiguredAgents } from "./configured-agents.ts";

/** The parts of a session that decide its policy. */
export type PolicyKey = Pick<SessionState, "info" | "turn" | "settings">;

type Found = AgentPolicy | Promise<AgentPolicy>;

/** Finds each session's policy: that of its running turn's version of the agent, or else of the newest version. */
export class Policies {
  readonly #context: ServiceContext;
  readonly #build: BuildPolicy;
  readonly #catalogs: Catalogs;
  readonly #configured: ConfiguredAgents;
  readonly #ofStored = new WeakMap<ResolvedAgent, { catalog: Catalog | undefined; policy: AgentPolicy }>();

  private constructor(context: ServiceContext, build: BuildPolicy) {
    this.#context = context;
    this.#build = build;
    this.#catalogs = new Catalogs(context);
    this.#configured = new ConfiguredAgents(context, this.#catalogs, build);
  }

  /** `context.agents` must be open. */
  static async open(context: ServiceContext, build: BuildPolicy): Promise<Policies> {
    const policies = new Policies(context, build);
    await policies.#configured.recordAll();
    return policies;
  }

  /** It does not wait for a catalog, so the policy may be `pending`. It is a promise only if something must be read. */
  find(tenant: string, session: PolicyKey): Found {
    const { info } = session;
    const newest = info?.ownAgent ? this.#newestOwn(tenant, info) : this.#configured.policyOf(info?.agent ?? "");
    if (newest instanceof Promise) return newest.then((policy) => this.#forSession(tenant, session, policy));
    return this.#forSession(tenant, session, newest);
  }

  /** The policy with its catalog. */
  get(tenant: string, session: PolicyKey): Found {
    const found = this.find(tenant, session);
    if (!(found instanceof Promise || found.pending)) return found;
    return Promise.resolve(found).then((policy) => policy.pending?.then(() => this.get(tenant, session)) ?? policy);
  }

  close(): Promise<void> {
    this.#catalogs.close();
    return this.#configured.close();
  }

  #forSession(tenant: string, session: PolicyKey, newest: AgentPolicy): Found {
    const ref = session.turn?.agentRef;
    const isNewest = !ref || (ref.version === newest.agentRef?.version && ref.draft === newest.agentRef.draft);
    // Removing an agent from the config file also ends its running turns.
    if (isNewest || (!ref.own && newest.fault?.code === "unknown_agent")) return this.#checked(tenant, session, newest);
    return this.#earlier(tenant, session.info?.agent ?? "", ref).then((earlier) => {
      const next = this.#checked(tenant, session, newest);
      return earlier
        ? { ...this.#checked(tenant, session, earlier), next, pending: earlier.pending ?? next.pending }
        : next;
    });
  }

  /** A session keeps the choice that it made with `/model`, but the operator may have withdrawn that model since. */
  #checked(tenant: string, { info, settings }: PolicyKey, policy: AgentPolicy): AgentPolicy {
    const refusal = info?.ownAgent && settings?.plan && planRefusal(this.#context.config(), tenant, settings.plan);
    if (!refusal) return policy;
    const message = `This session cannot go on with its choice of model: ${refusal}. Send "/model default".`;
    return { ...policy, fault: { code: "not_allowed", message } };
  }

  #newestOwn(tenant: string, info: SessionInfo): Found {
    const known = info.draft ? undefined : this.#context.agents.ownNow(tenant, info.agent);
    return known ? this.#policyOf(known) : this.#readNewestOwn(tenant, info);
  }

  /** Publishing a draft removes it, so a session with a draft goes on with the active version until there is another. */
  async #readNewestOwn(tenant: string, { agent: id, draft }: SessionInfo): Promise<AgentPolicy> {
    const { agents } = this.#context;
    await agents.catchUp();
    const found = (draft && agents.draftNow(tenant, id)) || agents.ownNow(tenant, id);
    if (found) return this.#policyOf(found);
    const fault = { code: "unknown_agent", message: `Agent "${id}" has no published version any more.` };
    return { ...this.#build({ id, settings: agentDefaults }), fault };
  }

  /** Undefined if the version cannot be had whole, in which case the turn goes on with the newest. */
  async #earlier(tenant: string, id: string, ref: AgentRef): Promise<AgentPolicy | undefined> {
    const recent = ref.own ? undefined : this.#configured.recentPolicy(id, ref.version);
    if (recent) return recent;
    const stored = await this.#context.agents.resolve(tenant, id, ref).catch(ifNotFound);
    const lacksPersona = stored?.files.some(({ description, text }) => !description && text === undefined);
    return stored && !lacksPersona ? this.#policyOf(stored) : undefined;
  }

  #policyOf(agent: ResolvedAgent): AgentPolicy {
    if (agent.fault) return { ...this.#build(agent), fault: agent.fault };
    const catalog = this.#catalogs.ofTools(agent.settings);
    if (catalog instanceof Promise) return { ...this.#build(agent), pending: catalog };
    if (catalog && "code" in catalog) return { ...this.#build(agent), fault: catalog };
    const known = this.#ofStored.get(agent);
    if (known && known.catalog === catalog) return known.policy;
    const policy = this.#build(agent, catalog);
    this.#ofStored.set(agent, { catalog, policy });
    return policy;
  }
}

function ifNotFound(error: unknown): undefined {
  if (!(error instanceof TurnpikeError && error.kind === "not_found")) throw error;
}
