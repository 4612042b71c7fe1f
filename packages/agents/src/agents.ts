import { lazy } from "@turnpike/concurrency";
import { type Agent, type Config, unknownName } from "@turnpike/config";
import type { AgentRef, AgentVersion } from "@turnpike/contracts/agent";
import { TurnpikeError } from "@turnpike/contracts/error";
import { fullName, shortName } from "@turnpike/contracts/owned-name";
import type { SavedDraft } from "@turnpike/contracts/plan";
import type { Control } from "@turnpike/event-store";
import { VersionStore } from "@turnpike/versions";
import { digestOf } from "./digest.ts";
import { type ResolvedAgent, resolvedFromFile, resolvedOwn } from "./resolved.ts";
import { AGENTS, type AgentStore } from "./store.ts";

/** An agent as a caller finds it by its id. */
export interface FoundAgent {
  readonly id: string;
  /** It is the tenant's own, and not the config file's. */
  readonly own: boolean;
  readonly settings: Agent;
}

/** A version's number, or what a turn's log records. */
type Which = "active" | "draft" | number | AgentRef;

/**
 * The agents of the config file and of the tenants, with their versions. It reads nothing until it is first needed.
 *
 * If a tenant and the config file have an agent of the same id, the tenant's callers get the tenant's.
 */
export class Agents {
  /** It is empty until `open` has resolved. */
  readonly store: AgentStore;
  readonly #config: () => Config;
  readonly #opening;
  readonly #resolved = new WeakMap<AgentVersion | SavedDraft, { config: Config; agent: ResolvedAgent }>();

  constructor(config: () => Config, control: Control, onError: (error: unknown) => void) {
    this.#config = config;
    this.store = new VersionStore(control, AGENTS);
    this.#opening = lazy(() => this.store.follow(onError));
  }

  /** A service that calls a method without a promise awaits this at its start. */
  open(): Promise<void> {
    return this.#opening();
  }

  /** Resolves when this replica has seen every change that is stored now. */
  async catchUp(): Promise<void> {
    await this.open();
    await this.store.catchUp();
  }

  /** The agent that a tenant's caller means by an id, as it is published or configured. */
  find(tenant: string, id: string): FoundAgent | undefined {
    const own = this.store.countUsed(tenant) > 0 ? this.ownNow(tenant, id) : undefined;
    const settings = own?.settings ?? this.#config().agents[id];
    return settings && { id, own: own !== undefined, settings };
  }

  /** Every agent that a tenant can use: the config file's, and then its own. */
  list(tenant: string): FoundAgent[] {
    const ids = new Set([...Object.keys(this.#config().agents), ...this.store.published(tenant).map(shortName)]);
    return [...ids].flatMap((id) => this.find(tenant, id) ?? []);
  }

  /** A version of a tenant's own agent, if memory holds it. Version zero is the active one. */
  ownNow(tenant: string, id: string, number = 0): ResolvedAgent | undefined {
    const version = this.store.held(fullName(tenant, id), number);
    return version && this.#ofVersion(tenant, id, version, true);
  }

  /** The saved draft of a tenant's own agent, as far as this replica has seen. */
  draftNow(tenant: string, id: string): ResolvedAgent | undefined {
    const { saved } = this.store.history(fullName(tenant, id));
    return saved && this.#ofDraft(tenant, id, saved);
  }

  /**
   * Finds a version or a draft. A reference from a turn's log gives what that turn ran on, unless that is a draft
   * which is no longer kept. Throws `unknown_agent`, `unknown_version` or `no_draft`.
   * An agent that exists but cannot run comes with a `fault`.
   */
  async resolve(tenant: string, id: string, which: Which = "active"): Promise<ResolvedAgent> {
    await this.open();
    // What a reference names never changes, so only a miss has to ask for news.
    const known = typeof which === "object" ? await this.#lookUp(tenant, id, which) : undefined;
    if (known) return known;
    await this.store.catchUp();
    const found = await this.#lookUp(tenant, id, which);
    if (found) return found;
    throw this.#notFound(tenant, id, which);
  }

  /** Whether an id means the tenant's own agent. Its draft or retired agent counts unless the config file has the id. */
  isOwn(tenant: string, id: string): boolean {
    const { active, saved, versions } = this.store.history(fullName(tenant, id));
    return active !== undefined || ((saved !== undefined || versions.length > 0) && !this.#config().agents[id]);
  }

  async close(): Promise<void> {
    await this.#opening.peek()?.catch(() => {});
    await this.store.close();
  }

  async #lookUp(tenant: string, id: string, which: Which): Promise<ResolvedAgent | undefined> {
    const own = typeof which === "object" ? which.own : which === "draft" || this.isOwn(tenant, id);
    // An id with a colon would be the full name of another tenant's agent.
    if (id.includes(":")) return undefined;
    const name = own ? fullName(tenant, id) : id;
    if (which === "draft") return this.draftNow(tenant, id);
    if (which === "active") {
      const active = own || this.#config().agents[id] ? this.store.held(name, 0) : undefined;
      return active && this.#ofVersion(tenant, id, active, own);
    }
    if (typeof which === "object" && which.draft) {
      const saved = this.draftNow(tenant, id);
      if (saved?.ref.draft === which.draft) return saved;
      const earlier = await this.store.earlierDraft(name, (draft) => digestOfDraft(draft) === which.draft);
      return earlier && this.#ofDraft(tenant, id, earlier);
    }
    const version = await this.store.version(name, typeof which === "number" ? which : which.version);
    return version && this.#ofVersion(tenant, id, version, own);
  }

  #ofVersion(tenant: string, id: string, version: AgentVersion, own: boolean): ResolvedAgent {
    return this.#cached(version, (config) =>
      own
        ? resolvedOwn(config, tenant, { id, ref: { version: version.number, draft: "", own } }, version)
        : resolvedFromFile(id, version),
    );
  }

  #ofDraft(tenant: string, id: string, draft: SavedDraft): ResolvedAgent {
    return this.#cached(draft, (config) =>
      resolvedOwn(config, tenant, { id, ref: { version: 0, draft: digestOfDraft(draft), own: true } }, draft),
    );
  }

  /** The result is the same object until the config is reloaded, which may change the allowance. */
  #cached(stored: AgentVersion | SavedDraft, resolve: (config: Config) => ResolvedAgent): ResolvedAgent {
    const config = this.#config();
    const known = this.#resolved.get(stored);
    if (known?.config === config) return known.agent;
    const agent = resolve(config);
    this.#resolved.set(stored, { config, agent });
    return agent;
  }

  #notFound(tenant: string, id: string, which: Which): TurnpikeError {
    const own = this.isOwn(tenant, id);
    const error = (code: string, message: string) => new TurnpikeError("not_found", code, message);
    if (!own && !this.#config().agents[id]) {
      const known = this.list(tenant).map((agent) => agent.id);
      return error("unknown_agent", unknownName("agent", id, known));
    }
    if (which === "draft") {
      const why = own ? "" : " It is in the config file, whose edits apply at once.";
      return error("no_draft", `Agent "${id}" has no draft.${why}`);
    }
    if (which !== "active") {
      const wanted = typeof which === "number" ? which : which.draft || which.version;
      return error("unknown_version", `Agent "${id}" has no version ${wanted}.`);
    }
    if (!own) return error("unknown_version", `No turn-runner has recorded a version of agent "${id}" yet.`);
    const isDraft = this.store.history(fullName(tenant, id)).saved;
    const why = isDraft ? `is only a draft. Run "turnpike agent publish ${id}"` : "is retired";
    return error("unknown_agent", `Agent "${id}" ${why}.`);
  }
}

function digestOfDraft({ settings, ownPlans }: SavedDraft): string {
  return digestOf([settings, ownPlans]);
}
