import { FileVersions } from "@turnpike/agents";
import { type Agent, agentDefaults, unknownName } from "@turnpike/config";
import type { Catalog } from "@turnpike/contracts/catalog";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { ServiceContext } from "@turnpike/service-kit";
import type { AgentPolicy, BuildPolicy } from "./build-policy.ts";
import type { Catalogs } from "./catalogs.ts";

const REFRESH_MS = 10_000;
/** How many of an agent's policies stay in memory for the turns that began on them. */
const KEPT_POLICIES = 4;

/** The policies of the config file's agents. It records each change to an agent or to its files as a version. */
export class ConfiguredAgents {
  readonly #context: ServiceContext;
  readonly #catalogs: Catalogs;
  readonly #build: BuildPolicy;
  readonly #versions: FileVersions;
  readonly #current = new WeakMap<
    Agent,
    { catalog: Catalog | undefined; policy: AgentPolicy | Promise<AgentPolicy> }
  >();
  /** By agent, the newest first. Unlike a stored version, these have the secrets that a prompt may hold. */
  readonly #recent = new Map<string, AgentPolicy[]>();
  readonly #timer: NodeJS.Timeout;
  readonly #onTick = () => void this.#refresh();
  #isClosed = false;

  constructor(context: ServiceContext, catalogs: Catalogs, build: BuildPolicy) {
    this.#context = context;
    this.#catalogs = catalogs;
    this.#build = build;
    this.#versions = new FileVersions(context.agents.store, context.config, context.bus.rpc);
    this.#timer = setInterval(this.#onTick, REFRESH_MS);
    context.reloads.on("reload", this.#onTick);
  }

  /** The policy of an agent as this replica's config has it. It is a promise only while its version is being recorded. */
  policyOf(id: string): AgentPolicy | Promise<AgentPolicy> {
    const { agents, workers } = this.#context.config();
    const settings = agents[id];
    const external = workers[id]?.acp;
    // An external agent keeps its own history, so only the approval settings apply to it here.
    if (external) {
      const compaction = { ...agentDefaults.compaction, enabled: false };
      return this.#build({ id, settings: { ...agentDefaults, approval: external.approval, compaction } });
    }
    if (!settings) {
      const message = `The turn-runner's config has an ${unknownName("agent", id, Object.keys(agents))}`;
      return { ...this.#build({ id, settings: agentDefaults }), fault: { code: "unknown_agent", message } };
    }
    const catalog = this.#catalogs.ofConfigured(id, settings);
    if (catalog instanceof Promise) return { ...this.#build({ id, settings }), pending: catalog };
    if (catalog && "code" in catalog) return { ...this.#build({ id, settings }), fault: catalog };
    const known = this.#current.get(settings);
    if (known && known.catalog === catalog) return known.policy;

    const recording = this.#record(id, settings, catalog);
    const entry: NonNullable<typeof known> = { catalog, policy: recording };
    this.#current.set(settings, entry);
    recording.then(
      (policy) => (entry.policy = policy),
      () => this.#current.delete(settings),
    );
    return recording;
  }

  /** The policy that this replica has had for an earlier version, if it still has it. */
  recentPolicy(id: string, version: number): AgentPolicy | undefined {
    return this.#recent.get(id)?.find(({ agentRef }) => agentRef?.version === version);
  }

  /** Records the agents that have changed. It waits for no catalog, and never throws. */
  async recordAll(): Promise<void> {
    const { config, logger } = this.#context;
    const record = async (id: string) => {
      if (this.#isClosed) return;
      try {
        const { pending } = await this.policyOf(id);
        void pending?.then(() => record(id));
      } catch (error) {
        logger.warn(`The version of agent "${id}" cannot be recorded for now. ${describeError(error)}`);
      }
    };
    await Promise.all(Object.keys(config().agents).map(record));
  }

  close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#context.reloads.off("reload", this.#onTick);
    return this.#versions.close();
  }

  async #refresh(): Promise<void> {
    await this.#catalogs.refresh();
    for (const id of await this.#versions.review()) {
      const settings = this.#context.config().agents[id];
      if (settings) this.#current.delete(settings);
    }
    await this.recordAll();
  }

  async #record(id: string, settings: Agent, catalog: Catalog | undefined): Promise<AgentPolicy> {
    const version = await this.#versions.numberOf(id, settings, catalog?.files).catch((error: unknown) => {
      if (!(error instanceof TurnpikeError && error.kind === "too_large")) throw error;
      this.#context.logger.warn(`${error.message} Its turns record no version.`);
    });
    const policy = this.#build({ id, settings, ...(version && { ref: { version, draft: "", own: false } }) }, catalog);
    const others = this.#recent.get(id)?.filter(({ agentRef }) => agentRef?.version !== version) ?? [];
    this.#recent.set(id, [policy, ...others].slice(0, KEPT_POLICIES));
    return policy;
  }
}
