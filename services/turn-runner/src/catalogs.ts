import { setTimeout as sleep } from "node:timers/promises";
import { setupOf } from "@turnpike/agents";
import type { Agent } from "@turnpike/config";
import type { Failure } from "@turnpike/contracts/attempt";
import { Catalog, type CatalogRequest } from "@turnpike/contracts/catalog";
import { describeError } from "@turnpike/contracts/error";
import type { ServiceContext } from "@turnpike/service-kit";
import { CATALOG, needsCatalog, serversOf } from "@turnpike/tools";

/** How long a turn waits for an unavailable tool-executor, if its agent's catalog has never been fetched. */
const TIMEOUT_MS = 30_000;
/** How long a failed fetch is remembered: long enough for the waiting turns to see it. Later turns fetch again. */
const FAILURE_MS = 1000;
/** A catalog that nothing has asked for during this many refreshes is dropped. */
const IDLE_REFRESHES = 60;
/** tool-executor notices an edit of the config file up to a second after turn-runner does. */
const CONFIG_LAG = { tries: 10, delayMs: 250 };

/** A catalog, why it could not be fetched, or a promise that resolves when one of those is known. */
export type CatalogState = Catalog | Failure | Promise<void>;

interface Entry {
  readonly request: CatalogRequest;
  /** What tool-executor answers with, if its config has the agent as this replica's does. */
  readonly setup: string;
  known?: Catalog;
  failure?: Failure | undefined;
  loading?: Promise<void> | undefined;
  idleRefreshes: number;
}

/**
 * Caches the catalogs that tool-executor provides for agents with MCP tools, persona files or skills. They are refreshed
 * in the background, so a turn does no I/O for them. While tool-executor is down, the last catalog stays in use. A
 * catalog is the same object until its content changes.
 */
export class Catalogs {
  readonly #context: ServiceContext;
  readonly #entries = new Map<string, Entry>();
  readonly #setups = new WeakMap<Agent, string>();
  readonly #closed = new AbortController();

  constructor(context: ServiceContext) {
    this.#context = context;
  }

  /** The files and MCP tools of an agent as the config file has it now. Undefined if it has neither. */
  ofConfigured(id: string, agent: Agent): CatalogState | undefined {
    if (!needsCatalog(agent, this.#context.config())) return undefined;
    const setup = this.#setups.get(agent) ?? setupOf(agent);
    this.#setups.set(agent, setup);
    return this.#get(`${id} ${setup}`, { agent: id, allow: [] }, setup);
  }

  /** Only the MCP tools of an agent's stored version. Undefined if it has none. */
  ofTools(agent: Agent): CatalogState | undefined {
    if (serversOf(agent, this.#context.config()).length === 0) return undefined;
    const { allow } = agent.tools;
    return this.#get(JSON.stringify(allow), { agent: "", allow }, "");
  }

  /** Fetches again each catalog that is in use. */
  async refresh(): Promise<void> {
    const { agents } = this.#context.config();
    for (const [key, entry] of this.#entries) {
      const agent = agents[entry.request.agent];
      const isOutdated = entry.setup !== "" && (!agent || setupOf(agent) !== entry.setup);
      if (isOutdated || ++entry.idleRefreshes > IDLE_REFRESHES) this.#entries.delete(key);
    }
    await Promise.all(this.#entries.values().map((entry) => this.#load(entry)));
  }

  close(): void {
    this.#closed.abort();
  }

  #get(key: string, request: CatalogRequest, setup: string): CatalogState {
    const entry = this.#entries.get(key) ?? { request, setup, idleRefreshes: 0 };
    this.#entries.set(key, entry);
    entry.idleRefreshes = 0;
    return entry.known ?? entry.failure ?? this.#load(entry);
  }

  #load(entry: Entry): Promise<void> {
    entry.loading ??= this.#fetch(entry).finally(() => (entry.loading = undefined));
    return entry.loading;
  }

  async #fetch(entry: Entry): Promise<void> {
    const { bus, logger } = this.#context;
    const { signal } = this.#closed;
    const { request, setup, known } = entry;
    const ask = () => bus.rpc.call(CATALOG, request, { signal, timeoutMs: TIMEOUT_MS });
    // A tool-executor of an older release names no setup.
    const isOfOtherConfig = (catalog: Catalog) => setup !== "" && catalog.setup !== "" && catalog.setup !== setup;
    try {
      let answer = await ask();
      for (let tries = 0; !known && isOfOtherConfig(answer) && tries < CONFIG_LAG.tries; tries++) {
        await sleep(CONFIG_LAG.delayMs, undefined, { signal });
        answer = await ask();
      }
      if (known && isOfOtherConfig(answer) && !isOfOtherConfig(known)) return;
      const catalog = withKnownTools(answer, known);
      if (JSON.stringify(catalog) !== JSON.stringify(known)) entry.known = catalog;
    } catch (error) {
      const what = request.agent ? `The tools and files of agent ${request.agent}` : "The agent's MCP tools";
      const message = `${what} cannot be loaded: ${describeError(error)}`;
      if (!signal.aborted) logger.warn(message);
      entry.failure = { code: "catalog_unavailable", message };
      setTimeout(() => (entry.failure = undefined), FAILURE_MS).unref();
    }
  }
}

/**
 * Keeps the known tools of any MCP server that the answering tool-executor could not reach. Another replica may have
 * listed them earlier.
 */
function withKnownTools({ tools, unreachable, ...rest }: Catalog, before: Catalog | undefined): Catalog {
  const kept = before?.tools.filter(({ server }) => unreachable.includes(server)) ?? [];
  const byServer = [...tools, ...kept].sort((a, b) => Number(a.server > b.server) - Number(a.server < b.server));
  return Catalog.create({ ...rest, tools: byServer });
}
