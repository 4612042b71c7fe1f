import type { Failure } from "@turnpike/contracts/attempt";
import { Catalog } from "@turnpike/contracts/catalog";
import { describeError } from "@turnpike/contracts/error";
import type { ServiceContext } from "@turnpike/service-kit";
import { CATALOG, needsCatalog } from "@turnpike/tools";

const REFRESH_MS = 10_000;
/** How long a turn waits for an unavailable tool-executor, if its agent's catalog has never been fetched. */
const TIMEOUT_MS = 30_000;
/** How long a failed fetch is remembered: long enough for the waiting turns to see it. Later turns fetch again. */
const FAILURE_MS = 1000;

/**
 * Caches the catalogs that tool-executor provides for agents with MCP tools, persona files or skills. They are fetched
 * at start-up and refreshed in the background, so a turn does no I/O for them. While tool-executor is down, the last
 * catalog stays in use.
 */
export class Catalogs {
  readonly #context: ServiceContext;
  readonly #known = new Map<string, Catalog>();
  readonly #failures = new Map<string, Failure>();
  readonly #loading = new Map<string, Promise<void>>();
  readonly #closed = new AbortController();
  readonly #timer: NodeJS.Timeout;

  constructor(context: ServiceContext) {
    this.#context = context;
    const refresh = () => {
      const config = context.config();
      for (const [id, agent] of Object.entries(config.agents)) {
        if (needsCatalog(agent, config)) void this.#load(id);
        else this.#known.delete(id);
      }
    };
    this.#timer = setInterval(refresh, REFRESH_MS);
    refresh();
  }

  /**
   * Returns an agent's catalog, or why it could not be fetched. The catalog is the same object until its content
   * changes.
   */
  get(agent: string): Catalog | Failure | undefined {
    return this.#known.get(agent) ?? this.#failures.get(agent);
  }

  /** If the agent needs a catalog and `get` has no answer yet, returns a promise that resolves when it has one. */
  awaited(agentId: string): Promise<void> | undefined {
    const config = this.#context.config();
    const agent = config.agents[agentId];
    return agent && !this.get(agentId) && needsCatalog(agent, config) ? this.#load(agentId) : undefined;
  }

  close(): void {
    clearInterval(this.#timer);
    this.#closed.abort();
  }

  #load(agent: string): Promise<void> {
    const loading = this.#loading.get(agent) ?? this.#fetch(agent).finally(() => this.#loading.delete(agent));
    this.#loading.set(agent, loading);
    return loading;
  }

  async #fetch(agent: string): Promise<void> {
    const { bus, logger } = this.#context;
    const { signal } = this.#closed;
    const before = this.#known.get(agent);
    try {
      const answer = await bus.rpc.call(CATALOG, { agent }, { signal, timeoutMs: TIMEOUT_MS });
      const catalog = withKnownTools(answer, before);
      if (JSON.stringify(catalog) !== JSON.stringify(before)) this.#known.set(agent, catalog);
    } catch (error) {
      const message = `The tools and files of agent ${agent} cannot be loaded: ${describeError(error)}`;
      if (!signal.aborted) logger.warn(message);
      this.#failures.set(agent, { code: "catalog_unavailable", message });
      setTimeout(() => this.#failures.delete(agent), FAILURE_MS).unref();
    }
  }
}

/**
 * Keeps the known tools of any MCP server that the answering tool-executor could not reach. Another replica may have
 * listed them earlier.
 */
function withKnownTools({ tools, instructions, unreachable }: Catalog, before: Catalog | undefined): Catalog {
  const kept = before?.tools.filter(({ server }) => unreachable.includes(server)) ?? [];
  const byServer = [...tools, ...kept].sort((a, b) => Number(a.server > b.server) - Number(a.server < b.server));
  return Catalog.create({ tools: byServer, instructions });
}
